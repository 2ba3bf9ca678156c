import type { RequestOptions } from 'node:https';
import { KubeConfig } from '@kubernetes/client-node';
import { fieldOf } from '../shared/kube/objects.ts';
import type { Connection } from '../shared/kube/transport.ts';

/** From `KUBECONFIG`, or in a pod from its service account, whose token is read anew as it rotates. */
export function defaultConnection(): () => Promise<Connection> {
  const config = new KubeConfig();
  config.loadFromDefault();
  const server = config.getCurrentCluster()?.server;
  if (!server?.startsWith('https://')) {
    throw new Error('No cluster to watch: run in a pod, or set KUBECONFIG to one that has HTTPS.');
  }
  return async () => {
    const options: RequestOptions = {};
    await config.applyToHTTPSOptions(options);
    const { ca, cert, key, servername, rejectUnauthorized = true } = options;
    const authorization = fieldOf(options.headers, 'Authorization');
    const token =
      typeof authorization === 'string' ? authorization.replace(/^Bearer /, '') : undefined;
    return { server, tls: { ca, cert, key, servername, rejectUnauthorized }, token };
  };
}
