// Reaches the backends as the user, who has neither the functions' role nor their grants.
import { STSClient } from '@aws-sdk/client-sts';
import type { OpenBackend } from '../../../providers/backend.ts';
import { backends } from '../../../providers/open.ts';
import type { AwsKeys } from '../../../providers/providers.ts';
import { messageOf } from '../../generate/errors.ts';
import { systemClock } from '../../../shared/util/real-system.ts';
import { TerminalError } from '../../../shared/index.ts';
import { Grant } from '../../../shared/kit/cluster.ts';

/** A manifest under review could send any credential that the user can read to a server of its choice. */
export function usersBackends(isAllowed: (origin: string) => boolean): OpenBackend {
  const open = backends(systemClock);
  let keys: Promise<AwsKeys> | undefined;
  return async (provider, tenant) => {
    if ('aws' in provider) {
      const { aws } = provider;
      const credentials = aws.credentials ?? { keys: await (keys ??= usersKeys(aws.region)) };
      return open({ aws: { ...aws, credentials } }, tenant);
    }
    const { url } = ('vault' in provider ? provider.vault : provider.consul).server;
    const origin = URL.parse(url)?.origin ?? url;
    if (!isAllowed(origin)) {
      const message = `Its backend in the cluster does not name ${origin}. To send credentials there, give --allow-server ${origin}`;
      throw new TerminalError('Forbidden', message);
    }
    const grants = [{ ...Grant.parse({ namespaces: ['*'] }), servers: [origin] }];
    return open(provider, { ...tenant, cluster: { ...tenant.cluster, grants } });
  };
}

async function usersKeys(region: string): Promise<AwsKeys> {
  try {
    const { accessKeyId, secretAccessKey, sessionToken } = await new STSClient({
      region,
    }).config.credentials();
    return { accessKeyId, secretAccessKey, sessionToken };
  } catch (error) {
    const message = `Your own AWS credentials stand in for the reader role, and there are none: ${messageOf(error)}`;
    throw new TerminalError('CredentialNotFound', message);
  }
}
