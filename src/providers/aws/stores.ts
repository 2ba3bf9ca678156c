import type { Clock } from '../../shared/util/system.ts';
import type { Tenant } from '../backend.ts';
import { authoriseRole, keyGuard, unguarded } from '../grants/check.ts';
import type { AwsProvider } from '../providers.ts';
import type { Store } from '../store.ts';
import { accountOf } from './addresses.ts';
import { SecretsManager } from './secrets-manager.ts';
import type { Access } from './session.ts';
import { identityOf, Sessions } from './sessions.ts';

export function awsStores(clock: Clock): (provider: AwsProvider, tenant: Tenant) => Promise<Store> {
  const sessions = new Sessions(clock);

  async function accessOf(provider: AwsProvider, tenant: Tenant): Promise<Access> {
    const { credentials, roles = [], region } = provider;
    const identity = identityOf(provider, tenant);
    if (!credentials && roles.length === 0) {
      const home = { account: accountOf(tenant.cluster.readerRoleArn), region };
      return { identity, home, guard: keyGuard(tenant), session: () => sessions.reader(tenant) };
    }
    if (!credentials) for (const { arn } of roles) authoriseRole(tenant, arn);
    // At once: a namespace that a role does not trust must not get what another has read.
    const session = await sessions.of(provider, tenant);
    const home = { account: session.account, region };
    return { identity, home, guard: unguarded, session: () => Promise.resolve(session) };
  }

  return async (provider, tenant) => {
    const access = await accessOf(provider, tenant);
    if (provider.service === 'SecretsManager') return new SecretsManager(access, clock);
    // Its client is the largest of all, and many fleets have no use for it.
    const { ParameterStore } = await import('./parameter-store.ts');
    return new ParameterStore(access, clock);
  };
}
