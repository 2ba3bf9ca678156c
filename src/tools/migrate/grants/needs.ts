// What some manifests need of a cluster's grants, of IAM and of the chart.
import * as z from 'zod';
import type { ProviderSpec } from '../../../providers/backends.ts';
import type { Needs } from '../../../providers/grants.ts';
import { providers } from '../../../providers/index.ts';
import { providerIn } from '../../../providers/lookup.ts';
import { issuerNeeds } from '../../../controllers/external/catalog.ts';
import {
  ClusterExternalBackend,
  ExternalBackend,
  ProviderField,
} from '../../../controllers/external/kinds/backend.ts';
import type { GeneratorRef } from '../../../controllers/external/kinds/entries.ts';
import { ClusterGenerator, memberOf } from '../../../controllers/external/kinds/generators.ts';
import { generators } from '../../../generators/index.ts';
import { SecretSpec, type SyncSpec } from '../../../controllers/external/kinds/sync.ts';
import { PushSpec } from '../../../controllers/push/kinds.ts';
import { TerminalError } from '../../../shared/index.ts';
import { isRecord } from '../../../shared/kube/objects.ts';
import { referencesOf } from '../import/references.ts';
import {
  lineOn,
  lookupIn,
  textAt,
  valueAt,
  type Findings,
  type Found,
  type Lookup,
  isPusher,
  isWriter,
} from '../manifests.ts';

/** Of one namespace, or of `*`. */
export interface Need {
  namespace: string;
  /** To open the backend. The first of any `roles` must trust the reader role. */
  login: Needs;
  key?: { scope: Needs; keys: Needs };
  /** As the chart's `tokenAccounts` names it. */
  account?: string;
}

const isOf = (kinds: { kind: string }[], { object }: Found): boolean =>
  kinds.some(({ kind }) => kind === object.kind);

const nameOf = ({ object }: Found): string | undefined => textAt(object, 'metadata', 'name');

/** `home` is the namespace of an object that has none. What cannot be told is a fault. */
export function grantsFor(ours: Found[], home: string | undefined, findings: Findings): Need[] {
  const everywhere = lookupIn(ours);
  const references = ours.flatMap(({ object }) => referencesOf(object));
  const read = new Set<string | undefined>(references.map(({ name }) => name));
  return ours.flatMap((found) => {
    const say = (list: string[], message: string): [] => {
      list.push(lineOn(found, { path: [], message }));
      return [];
    };
    // Each overlay may have its own store of one name.
    const backends: Lookup = (...name) => {
      const all = everywhere(...name);
      const own = all.filter(({ overlay }) => overlay === found.overlay);
      return own.length > 0 ? own : all;
    };
    const note = (message: string): [] => say(findings.notes, message);
    const attempt = (work: () => Need[]): Need[] => {
      try {
        return work();
      } catch (error) {
        if (!(error instanceof TerminalError)) throw error;
        return say(findings.faults, `its grants are not complete. ${error.message}`);
      }
    };
    const doubt = doubtAbout(found);
    if (doubt) return say(findings.faults, `its grants are not complete. ${doubt}`);
    if (isOf([ExternalBackend], found)) {
      const [namespace = ''] = namespacesOf(found, home, note);
      return attempt(() => [needOfLogin(providerOf(found), namespace)]);
    }
    if (isOf([ClusterExternalBackend], found) && !read.has(nameOf(found))) {
      return note('is named by none of these objects, so it adds no grant');
    }
    if (!isWriter(found.object)) return [];
    return namespacesOf(found, home, note).flatMap((namespace) =>
      attempt(() => {
        if (isPusher(found.object)) return pushNeedsOf(found, namespace, backends);
        const spec = specOf(found);
        const refs = spec.dataFrom?.flatMap(({ sourceRef }) => sourceRef?.generatorRef ?? []) ?? [];
        return [
          ...entriesOf(spec).flatMap((entry) =>
            attempt(() => needsOf(entry, spec, namespace, backends)),
          ),
          ...refs.flatMap((ref) => attempt(() => generatorNeedsOf(ref, namespace, backends))),
        ];
      }),
    );
  });
}

/** To grant what the file says would be to grant a placeholder, or the keys of another overlay. */
function doubtAbout({ refusal, unfollowed = refusal?.message }: Found): string | undefined {
  return (
    unfollowed &&
    `In its overlay, ${unfollowed.replace(/\.$/, '')}. Give the build: kubectl kustomize OVERLAY | outrigger import --grants -`
  );
}

type Entry = ReturnType<typeof entriesOf>[number];

const entriesOf = ({
  data = [],
  dataFrom = [],
}: SyncSpec): NonNullable<SyncSpec['data' | 'dataFrom']>[number][] => [
  ...data,
  ...dataFrom.filter(({ sourceRef }) => !sourceRef?.generatorRef),
];

function needsOf(entry: Entry, spec: SyncSpec, namespace: string, backends: Lookup): Need[] {
  const ref = entry.sourceRef?.storeRef ?? spec.backendRef;
  const isExtract = !('remoteRef' in entry);
  const use = isExtract
    ? { key: entry.extract?.key, find: entry.find }
    : { key: entry.remoteRef.key };
  return providersAt(ref, namespace, backends).map((which) => ({
    ...needOfLogin(which, namespace),
    key: which.provider.grant.keyNeeds?.(which.spec, { ...use, isExtract }),
  }));
}

function generatorNeedsOf(
  { kind, name }: GeneratorRef,
  namespace: string,
  objects: Lookup,
): Need[] {
  if (generators.some((each) => each.kind === kind && !('issue' in each))) return [];
  const named = objects(kind, name, namespace === '*' ? undefined : namespace);
  if (named.length === 0) throw notGiven(objects, { kind, name }, namespace);
  return named.flatMap(({ object }) => {
    const wrapped = kind === ClusterGenerator.kind ? textAt(object.spec, 'kind') : undefined;
    const generator = generators.find((each) => each.kind === (wrapped ?? kind));
    if (!generator || !('issue' in generator)) return [];
    const given = wrapped ? valueAt(object.spec, ['generator', memberOf(wrapped)]) : object.spec;
    const spec = parsed(generator.schema, given, `${kind} ${name}`);
    return { namespace, account: accountIn(spec, namespace), login: issuerNeeds(generator, spec) };
  });
}

function pushNeedsOf({ object }: Found, namespace: string, backends: Lookup): Need[] {
  const given = valueAt(object.spec, ['pushSecretSpec']) ?? object.spec;
  const { backendRefs, data = [], dataTo = [] } = parsed(PushSpec, given, 'Its spec');
  const writes = [
    ...data.flatMap(({ match }) =>
      backendRefs.map((ref) => ({ ref, key: match.remoteRef.remoteKey })),
    ),
    ...dataTo.map(({ storeRef: ref, remoteKey: key }) => ({ ref, key })),
  ];
  return writes.flatMap(({ ref, key }) => {
    if (key === undefined) throw unknown('Only the cluster knows which keys its dataTo writes.');
    return providersAt(ref.labelSelector ? undefined : ref, namespace, backends).map((which) => ({
      ...needOfLogin(which, namespace),
      key: which.provider.grant.writeNeeds?.(which.spec, key),
    }));
  });
}

function providersAt(
  ref: { kind: string; name?: string } | undefined,
  namespace: string,
  backends: Lookup,
): ProviderSpec[] {
  if (!ref?.name) throw unknown('Only the cluster knows which backend its selector picks.');
  const named = backends(ref.kind, ref.name, namespace === '*' ? undefined : namespace);
  if (named.length === 0) throw notGiven(backends, { kind: ref.kind, name: ref.name }, namespace);
  if (named.some(doubtAbout)) throw unknown(`What the store ${ref.name} will be is not known.`);
  return named.map(providerOf);
}

function notGiven(
  objects: Lookup,
  { kind, name }: Record<'kind' | 'name', string>,
  namespace: string,
): TerminalError {
  const title = `${kind.endsWith('Backend') ? 'the store' : kind} ${name}`;
  const [other] = objects(kind, name);
  const elsewhere = textAt(other?.object, 'metadata', 'namespace');
  return unknown(
    elsewhere
      ? `It is in the namespace ${namespace}, but ${title} is in ${elsewhere}. Check --namespace, or give the right file too.`
      : `Give the file of ${title} too.`,
  );
}

function needOfLogin({ provider, spec }: ProviderSpec, namespace: string): Need {
  return { namespace, account: accountIn(spec, namespace), login: provider.grant.needs(spec) };
}

function accountIn(spec: unknown, namespace: string): string | undefined {
  const ref = serviceAccountIn(spec);
  return ref && `${textAt(ref, 'namespace') ?? namespace}/${textAt(ref, 'name') ?? ''}`;
}

/** Each of ESO's providers has one of these names for it, at some depth. */
function serviceAccountIn(spec: unknown): object | undefined {
  if (!isRecord(spec)) return undefined;
  const { serviceAccountRef = spec.serviceAccount } = spec;
  return isRecord(serviceAccountRef)
    ? serviceAccountRef
    : Object.values(spec).map(serviceAccountIn).find(Boolean);
}

function namespacesOf(
  { object }: Found,
  home: string | undefined,
  note: (text: string) => void,
): string[] {
  if (!object.kind.startsWith('Cluster')) {
    const namespace = textAt(object, 'metadata', 'namespace') ?? home;
    if (!namespace)
      note('has no namespace, so it is taken to be in default. Give another with --namespace');
    return [namespace ?? 'default'];
  }
  const selects = [['namespaceSelector'], ['namespaceSelectors', 0]].some((path) =>
    valueAt(object.spec, path),
  );
  if (selects) note('selects namespaces by labels, which a grant cannot. Narrow its * by hand');
  return selects
    ? ['*']
    : z
        .array(z.string())
        .catch([])
        .parse(valueAt(object.spec, ['namespaces']));
}

function specOf({ object: { spec } }: Found): SyncSpec {
  const [inner = spec] = ['externalSecretSpec', 'externalConfigMapSpec'].flatMap(
    (field): unknown => valueAt(spec, [field]) ?? [],
  );
  return parsed(SecretSpec, inner, 'Its spec');
}

const providerOf = ({ object }: Found): ProviderSpec =>
  providerIn(
    parsed(ProviderField, valueAt(object.spec, ['provider']), "The store's provider"),
    providers,
  );

function parsed<T>(schema: z.ZodType<T>, value: unknown, what: string): T {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const field = error.issues[0]?.path.join('.') ?? '';
  throw unknown(`${what} cannot be read at ${field}. If that is a variable, fill it in first.`);
}

const unknown = (message: string): TerminalError => new TerminalError('Unknown', message);
