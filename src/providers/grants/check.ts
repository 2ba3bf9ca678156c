import { TerminalError } from '../../shared/index.ts';
import type { Grant } from '../../shared/unstable.ts';
import type { Tenant } from '../backend.ts';
import type { AwsService } from '../providers.ts';
import { expand, keysOf, kubeconfigFolder, matches, matchesAll, mayMatch } from './patterns.ts';

/** A key, however it was spelt. This is what is authorised, never the text of a spec. */
export interface Address {
  service: AwsService;
  account: string;
  region: string;
  name: string;
}

/** Each method but `coversAll` throws `Forbidden`, or returns. */
export interface KeyGuard {
  key(address: Address): void;
  /** Some key that begins with the name must be granted. */
  prefix(address: Address): void;
  /** Whether every key that begins with the name is granted. */
  coversAll(address: Address): boolean;
  /** A tenant with no key in a region's service may not so much as call it. */
  service(service: AwsService, region: string): void;
}

const pass = (): void => undefined;

/** For credentials that the tenant brought or a role that it is granted: IAM alone decides. */
export const unguarded: KeyGuard = {
  key: pass,
  prefix: pass,
  service: pass,
  coversAll: () => true,
};

/** For the cluster's reader role. */
export function keyGuard(tenant: Tenant): KeyGuard {
  const grantsAt = (region: string): Grant[] =>
    grantsOf(tenant).filter(({ regions }) => regions.some((pattern) => matches(pattern, region)));

  const isGranted = ({ service, account, region, name }: Address, fits: typeof matches): boolean =>
    tenant.namespace !== undefined &&
    grantsAt(region)
      .filter(({ accounts }) => accounts.includes(account))
      .some((grant) => keysOf(grant, service).some((key) => fits(expand(key, tenant), name)));

  const check = (address: Address, fits: typeof matches, what: string): void => {
    if (isGranted(address, fits)) return;
    const { service, account, region } = address;
    throw forbidden(tenant, `${what} in ${service} (${account}, ${region})`);
  };

  return {
    key(address) {
      if (address.service === 'SecretsManager' && address.name.startsWith(kubeconfigFolder)) {
        throw new TerminalError('Forbidden', `No grant covers ${kubeconfigFolder}.`);
      }
      check(address, matches, address.name);
    },
    prefix: (address) => check(address, mayMatch, `any key under ${JSON.stringify(address.name)}`),
    coversAll: (address) => isGranted(address, matchesAll),
    service(service, region) {
      if (grantsAt(region).some((grant) => keysOf(grant, service).length > 0)) return;
      throw forbidden(tenant, `${service} in ${region}`);
    },
  };
}

export function authoriseRole(tenant: Tenant, arn: string): void {
  const patterns = grantsOf(tenant).flatMap(({ roles }) => roles);
  if (patterns.some((pattern) => matches(expand(pattern, tenant), arn))) return;
  throw forbidden(tenant, `the role ${arn}`);
}

export function authoriseServer(tenant: Tenant, origin: string): void {
  if (grantsOf(tenant).some(({ servers }) => servers.includes(origin))) return;
  throw forbidden(tenant, `the server ${origin}`);
}

export function isForbidden(error: unknown): boolean {
  return error instanceof TerminalError && error.reason === 'Forbidden';
}

function grantsOf({ cluster, namespace }: Tenant): Grant[] {
  return cluster.grants.filter(
    ({ namespaces }) =>
      namespace === undefined || namespaces.some((pattern) => matches(pattern, namespace)),
  );
}

function forbidden({ cluster, namespace }: Tenant, what: string): TerminalError {
  const who =
    namespace === undefined
      ? `Cluster ${cluster.name}`
      : `Namespace ${namespace} of cluster ${cluster.name}`;
  return new TerminalError(
    'Forbidden',
    `${who} has no grant for ${what}. An operator can widen the cluster's grants in the registry.`,
  );
}
