// Which keys the cluster's reader role may read and write for a tenant.
import { TerminalError } from '../../shared/index.ts';
import type { Grant } from '../../shared/unstable.ts';
import { matchesGlob } from '../../shared/util/glob.ts';
import { authorize, expand, forbidden, grantedText, grantsOf, type Tenant } from '../grants.ts';
import type { Address, AwsService } from './addresses.ts';

/** Where Secrets Manager holds the clusters' kubeconfigs. Not even a grant of `*` covers it. */
export const kubeconfigFolder = 'outrigger_clusters/';

export function keysOf(grant: Grant, service: AwsService): string[] {
  return service === 'SecretsManager' ? grant.secretsManager : grant.parameterStore;
}

export const writeFields = {
  SecretsManager: 'writeSecretsManager',
  ParameterStore: 'writeParameterStore',
};

export const writeKeysOf = (grant: Grant, service: AwsService): string[] =>
  grant[writeFields[service]] ?? [];

export const usesService = (grant: Grant, service: AwsService): boolean =>
  keysOf(grant, service).length + writeKeysOf(grant, service).length > 0;

/** For credentials that the tenant brought or a role that it is granted, in whichever account. */
export function authorizeWriteByName(tenant: Tenant, address: Address): void {
  refuseKubeconfig(address);
  authorize(tenant, { [writeFields[address.service]]: [address.name] });
}

/** For the cluster's reader role or, without one, the process's own credentials in `ownAccount`. */
export function authorizeWrite(tenant: Tenant, address: Address, ownAccount?: string): void {
  authorizeWriteByName(tenant, address);
  keyGuard(tenant, ownAccount, writeKeysOf).key(address);
}

function refuseKubeconfig({ service, name }: Address): void {
  if (service === 'SecretsManager' && name.startsWith(kubeconfigFolder))
    throw new TerminalError('Forbidden', `No grant covers ${kubeconfigFolder}.`);
}

/** Each method but `covers` and `coversAll` throws `Forbidden`, or returns. */
export interface KeyGuard {
  key(address: Address): void;
  /** Some key that begins with the name must be granted. */
  prefix(address: Address): void;
  covers(address: Address): boolean;
  /** Whether every key that begins with the name is granted. */
  coversAll(address: Address): boolean;
  /** A tenant with no key in a region's service may not so much as call it. */
  service(service: AwsService, region: string): void;
}

const allow = (): void => undefined;

/** For credentials that the tenant brought or a role that it is granted: IAM alone decides. */
export const unguarded: KeyGuard = {
  key: allow,
  prefix: allow,
  service: allow,
  covers: () => true,
  coversAll: () => true,
};

/** For the cluster's reader role or, without one, the process's own credentials in `ownAccount`. */
export function keyGuard(tenant: Tenant, ownAccount?: string, patternsOf = keysOf): KeyGuard {
  const grantsAt = (region: string): Grant[] =>
    grantsOf(tenant).filter(({ regions }) =>
      regions.some((pattern) => matchesGlob(pattern, region)),
    );

  const patternsAt = ({ service, account, region }: Address): string[] =>
    grantsAt(region)
      .filter(({ accounts }) => (accounts.length > 0 ? accounts : [ownAccount]).includes(account))
      .flatMap((grant) => patternsOf(grant, service));

  const isGranted = (address: Address, fits: typeof matchesGlob): boolean =>
    tenant.namespace !== undefined &&
    patternsAt(address).some((key) => fits(expand(key, tenant), address.name));

  const placesText = (service: AwsService): string | undefined => {
    const places = grantsOf(tenant)
      .filter((grant) => usesService(grant, service))
      .flatMap(({ accounts, regions }) =>
        regions.map((region) => `(${[...accounts, region].join(', ')})`),
      );
    return grantedText(tenant, `Its grants for ${service} are for`, places);
  };

  const check = (address: Address, fits: typeof matchesGlob, what: string): void => {
    if (isGranted(address, fits)) return;
    const { service, account, region } = address;
    const meant = respellings(address).find((name) => isGranted({ ...address, name }, fits));
    const verb = patternsOf === keysOf ? 'read' : 'write';
    throw forbidden(
      tenant,
      `${what} in ${service} (${account}, ${region})`,
      meant && `Check the slashes: ${meant} is granted.`,
      grantedText(tenant, `This namespace may ${verb}`, patternsAt(address)) ?? placesText(service),
    );
  };

  return {
    key(address) {
      refuseKubeconfig(address);
      check(address, matchesGlob, address.name);
    },
    prefix: (address) => check(address, mayMatch, `any key under ${JSON.stringify(address.name)}`),
    covers: (address) => isGranted(address, matchesGlob),
    coversAll: (address) => isGranted(address, matchesAll),
    service(service, region) {
      if (grantsAt(region).some((grant) => usesService(grant, service))) return;
      throw forbidden(tenant, `${service} in ${region}`, placesText(service));
    },
  };
}

/** The name with a slash less or more. A parameter's always begins with one. */
function respellings({ service, name }: Address): string[] {
  const single = name.replace(/\/{2,}/g, '/');
  const otherStart = single.startsWith('/') ? single.slice(1) : `/${single}`;
  const otherEnd = single.endsWith('/') ? single.slice(0, -1) : `${single}/`;
  return [single, ...(service === 'SecretsManager' ? [otherStart] : []), otherEnd];
}

/** Whether the pattern matches some text that begins so. */
function mayMatch(pattern: string, prefix: string): boolean {
  const [head = ''] = pattern.split('*');
  return head.startsWith(prefix) || (head !== pattern && prefix.startsWith(head));
}

/** Whether the pattern matches every text that begins so. */
function matchesAll(pattern: string, prefix: string): boolean {
  return pattern.endsWith('*') && matchesGlob(pattern, prefix);
}
