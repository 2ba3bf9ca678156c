import { once } from 'node:events';
import { connect, createServer, type Server } from 'node:net';
import { pipeline, Transform } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { SecretsManager } from '@aws-sdk/client-secrets-manager';
import type { LocalCluster } from '../src/local/cell.ts';
import { kubeconfigOf } from '../src/local/kubernetes/credentials.ts';
import { freePort } from '../src/local/ports.ts';
import { localUrl, loopback } from '../src/local/site.ts';
import type { Stack } from '../src/local/stack.ts';
import { kubeconfigFolder } from '../src/tools/build/infrastructure.ts';

/**
 * Adds a delay to each call that an operator makes to AWS or to an API server, for as long as the work lasts.
 * The work gets the stack as its operators are to see it, and must start them itself.
 */
export async function atDistance<T>(
  stack: Stack,
  ms: number,
  work: (distant: Stack) => Promise<T>,
): Promise<T> {
  const relays: Server[] = [];
  const secrets = new SecretsManager(stack.aws);
  async function reachAt({ name, logins }: LocalCluster, server: string): Promise<void> {
    const SecretString = kubeconfigOf([{ ...logins.functions, server }]);
    await secrets.putSecretValue({ SecretId: kubeconfigFolder + name, SecretString });
  }
  async function relayed(cluster: LocalCluster): Promise<LocalCluster> {
    const { admin } = cluster.logins;
    const port = await freePort();
    relays.push(await relay(port, Number(new URL(admin.server).port), ms));
    const server = localUrl(port, 'https');
    await reachAt(cluster, server);
    const text = kubeconfigOf([{ ...admin, server }]);
    return {
      ...cluster,
      kubeconfig: await stack.workspace.write(`${cluster.name}-far.yaml`, text),
    };
  }

  const clusters = await Promise.all(stack.clusters.map(relayed));
  stack.front.intercept = ({ caller }) => (caller === 'admin' ? undefined : delay(ms, undefined));
  try {
    return await work({ ...stack, clusters });
  } finally {
    stack.front.intercept = undefined;
    for (const cluster of stack.clusters) await reachAt(cluster, cluster.logins.functions.server);
    for (const each of relays) each.close();
  }
}

/** Passes on what a client sends after the delay, and the answers at once. */
async function relay(port: number, upstream: number, ms: number): Promise<Server> {
  const server = createServer({ noDelay: true }, (client) => {
    const late = new Transform({
      transform(chunk: Buffer, _, next) {
        setTimeout(() => this.push(chunk), ms);
        next();
      },
      flush: (done) => void setTimeout(done, ms),
    });
    const api = connect({ host: loopback, port: upstream, noDelay: true });
    pipeline(client, late, api, () => client.destroy());
    api.pipe(client);
  });
  await once(server.listen(port, loopback), 'listening');
  return server;
}
