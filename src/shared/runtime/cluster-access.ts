import { GetSecretValueCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { LRUCache } from 'lru-cache';
import { awsClientOptions } from '../host/aws.ts';
import { errorName } from '../host/errors.ts';
import type { Clock } from '../host/host.ts';
import { KubeError } from '../kube/errors.ts';
import { KubeconfigError, parseKubeconfig } from '../kube/kubeconfig.ts';
import { httpsTransport, type Connection, type Transport } from '../kube/transport.ts';
import type { Connect } from './reconciler.ts';

const kubeconfigLifetimeMs = 15 * 60_000;

/** Reaches each cluster by the kubeconfig that its registry entry names in Secrets Manager. */
export function kubeconfigAccess(clock: Clock): Connect {
  const secrets = new SecretsManagerClient(awsClientOptions);
  const transports = new Map<string, Transport>();
  const connections = new LRUCache<string, Connection>({
    max: 1000,
    ttl: kubeconfigLifetimeMs,
    ttlResolution: 0,
    perf: clock,
    ignoreFetchAbort: true,
    async fetchMethod(SecretId) {
      try {
        const secret = await secrets.send(new GetSecretValueCommand({ SecretId }));
        return parseKubeconfig(
          secret.SecretString ?? new TextDecoder().decode(secret.SecretBinary),
        );
      } catch (error) {
        const cause = error instanceof KubeconfigError ? error.message : errorName(error);
        throw new KubeError(`Cannot use the kubeconfig in ${SecretId}: ${cause}`);
      }
    },
  });

  function transportFor(secretId: string): Transport {
    const send = httpsTransport(() => connections.forceFetch(secretId));
    return async (request, signal) => {
      const response = await send(request, signal);
      // The credential may have been rotated.
      if (response.status === 401) connections.delete(secretId);
      return response;
    };
  }

  return ({ access: { secretId } }) => {
    const transport = transports.get(secretId) ?? transportFor(secretId);
    transports.set(secretId, transport);
    return transport;
  };
}
