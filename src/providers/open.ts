import type { Clock } from '../shared/util/system.ts';
import { awsStores } from './aws/stores.ts';
import type { OpenBackend } from './backend.ts';
import { Consul } from './consul/consul.ts';
import { backendMaker } from './sources.ts';
import { VaultTokens } from './vault/tokens.ts';
import { Vault } from './vault/vault.ts';

/** Opens backends of every kind. They share their logins and reads, so make one for the process. */
export function backends(clock: Clock): OpenBackend {
  const backendOf = backendMaker(clock);
  const openAws = awsStores(clock);
  const tokens = new VaultTokens(clock);
  return async (provider, tenant) => {
    if ('vault' in provider) return backendOf(new Vault(provider.vault, tenant, { tokens, clock }));
    if ('consul' in provider) return backendOf(new Consul(provider.consul, tenant));
    return backendOf(await openAws(provider.aws, tenant));
  };
}
