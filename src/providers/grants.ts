// What a tenant may use. Nothing is allowed unless one of its cluster's grants covers it.
import { matchesGlob } from '../shared/util/glob.ts';
import * as z from 'zod';
import { TerminalError } from '../shared/index.ts';
import { coversServer, type Cluster, type Grant } from '../shared/unstable.ts';

/** On whose behalf a backend is used. Without a namespace, it can be reached but nothing read. */
export interface Tenant {
  cluster: Cluster;
  namespace: string | undefined;
}

/** Names, by the field of a grant that must cover them, such as `servers`. */
export type Needs = Record<string, string[]>;

/** How a provider's backends, or a generator's objects, are granted. */
export interface GrantRules<Spec> {
  /** What a spec needs. Unless all of it is granted, the reason is `Forbidden`, and no call is made. */
  needs(spec: Spec): Needs;
  /** The fields that it adds to a grant. Each is a list, and this is the schema of one pattern in it. */
  fields?: Record<string, z.ZodType<string>>;
  /** The least grant for one entry of an ExternalSecret, which `import --grants` prints. */
  keyNeeds?(spec: Spec, entry: KeyUse): { scope: Needs; keys: Needs } | undefined;
  /** The least grant to push to one key, which `import --grants` prints. */
  writeNeeds?(spec: Spec, key: string): { scope: Needs; keys: Needs };
  /** The same grants for the cluster's reader role in IAM, which only bundled providers can use. */
  statements?(cluster: Grantee, partition: string): Statement[];
}

/** With neither `key` nor `find`, only the cluster knows what the entry reads. */
export interface KeyUse {
  key?: string;
  isExtract: boolean;
  find?: { path?: string; name?: { regexp?: string } };
}

export type Grantee = Pick<Cluster, 'name' | 'grants'> & {
  /** Its reader role is assumed inside the cluster. */
  worker?: boolean;
};

export interface Statement {
  Effect: 'Allow' | 'Deny';
  Action: string[];
  Resource: string[];
  Condition?: { StringLike: Record<string, string[]> };
}

/** The grant field of the providers that let a spec say whom a ServiceAccount's token is for. */
export const audienceField = { audiences: z.string() };

export function authorize(tenant: Tenant, needs: Needs): void {
  for (const [field, names] of Object.entries(needs)) {
    const patterns = grantsOf(tenant).flatMap((grant) => grant[field] ?? []);
    const isGranted = (name: string): boolean =>
      field === 'servers'
        ? coversServer(patterns, name)
        : patterns.some((each) => matchesGlob(expand(each, tenant), name));
    const refused = names.find((name) => !isGranted(name));
    if (refused === undefined) continue;
    const isCommon = ['servers', 'roles', 'audiences'].includes(field);
    throw forbidden(
      tenant,
      isCommon ? `the ${field.slice(0, -1)} ${refused}` : `${refused} in ${field}`,
      grantedText(tenant, `Its ${field} are`, patterns),
    );
  }
}

export function isForbidden(error: unknown): error is TerminalError {
  return error instanceof TerminalError && error.reason === 'Forbidden';
}

export function grantsOf({ cluster, namespace }: Tenant): Grant[] {
  return cluster.grants.filter(
    ({ namespaces }) =>
      namespace === undefined || namespaces.some((pattern) => matchesGlob(pattern, namespace)),
  );
}

/** `advice` is whole sentences. */
export function forbidden(
  { cluster, namespace }: Tenant,
  what: string,
  ...advice: (string | undefined)[]
): TerminalError {
  const who =
    namespace === undefined
      ? `Cluster ${cluster.name}`
      : `Namespace ${namespace} of cluster ${cluster.name}`;
  const sentences = [
    `${who} has no grant for ${what}.`,
    ...advice,
    "To allow it, add it to the cluster's `grants`, which are usually in outrigger.yaml.",
  ];
  return new TerminalError('Forbidden', sentences.filter(Boolean).join(' '));
}

const mostListed = 10;

/** Only a namespace is told what it has. A whole cluster's grants would name other teams' keys. */
export function grantedText(
  tenant: Tenant,
  start: string,
  patterns: readonly string[],
): string | undefined {
  if (tenant.namespace === undefined || patterns.length === 0) return undefined;
  const all = [...new Set(patterns.map((each) => expand(each, tenant)))];
  const more = all.length > mostListed ? ` and ${all.length - mostListed} more` : '';
  return `${start} ${all.slice(0, mostListed).join(', ')}${more}.`;
}

/** With no namespace, a pattern stands for what it would in any. */
export function expand(
  pattern: string,
  { cluster, namespace = '*' }: { cluster: { name: string }; namespace: string | undefined },
): string {
  return pattern.replaceAll('${cluster}', cluster.name).replaceAll('${namespace}', () => namespace);
}
