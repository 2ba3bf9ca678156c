import type { Clock } from '../../shared/host/host.ts';
import type { OpenBackend } from '../backend.ts';
import { ParameterStore } from './parameter-store.ts';
import { SecretsManager } from './secrets-manager.ts';
import { readerSessions } from './sessions.ts';

export function awsBackends(clock: Clock): OpenBackend {
  const openSession = readerSessions(clock);
  return ({ aws: { service, region } }, tenant) => {
    const account = tenant.cluster.readerRoleArn.split(':')[4] ?? '';
    const Store = service === 'SecretsManager' ? SecretsManager : ParameterStore;
    return new Store({
      tenant,
      home: { account, region },
      session: (at) => openSession(tenant, at),
    });
  };
}
