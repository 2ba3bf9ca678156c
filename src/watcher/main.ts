import { once, setMaxListeners } from 'node:events';
import { readFile } from 'node:fs/promises';
import { isIPv6 } from 'node:net';
import { join } from 'node:path';
import * as z from 'zod';
import { httpsTransport, type Connection } from '../shared/kube/transport.ts';
import { Namespaces } from '../shared/messages/cluster-message.ts';
import type { SendBatch } from '../shared/messages/queues.ts';
import { WatchedKind } from '../shared/messages/watch-list.ts';
import { jsonVariable, readEnvironment } from '../shared/util/environment.ts';
import { type Log, systemClock, systemRandom } from '../shared/util/system.ts';
import { endpoints } from './endpoints.ts';
import { WatcherSettings } from './settings.ts';
import { Watcher } from './watcher.ts';

const Environment = z.object({
  KUBERNETES_SERVICE_HOST: z.string(),
  KUBERNETES_SERVICE_PORT: z.coerce.number().int(),
  OUTRIGGER_ACCOUNT_FOLDER: z.string(),
  OUTRIGGER_KINDS: jsonVariable(z.array(WatchedKind)),
  OUTRIGGER_NAMESPACES: jsonVariable(Namespaces).optional(),
  OUTRIGGER_LEASE_NAMESPACE: z.string(),
  OUTRIGGER_LEASE_NAME: z.string(),
  OUTRIGGER_HOST: z.string().default('127.0.0.1'),
  OUTRIGGER_PORT: z.coerce.number().int().default(8080),
  OUTRIGGER_SETTINGS: jsonVariable(WatcherSettings).prefault('{}'),
});

const logAt =
  (level: string): Log['info'] =>
  (message, fields) =>
    console.log(JSON.stringify({ level, message, timestamp: new Date().toISOString(), ...fields }));
const log: Log = { info: logAt('INFO'), warn: logAt('WARN'), error: logAt('ERROR') };

/** The files are read for each request, as the kubelet replaces them while the pod runs. */
async function podConnection(server: string, accountFolder: string): Promise<Connection> {
  const read = (file: string): Promise<string> => readFile(join(accountFolder, file), 'utf8');
  return { server, tls: { ca: await read('ca.crt') }, token: await read('token') };
}

async function watch(send: SendBatch): Promise<void> {
  const env = readEnvironment(Environment);
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  const server = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  const watcher = new Watcher({
    clock: systemClock,
    random: systemRandom,
    log,
    settings: env.OUTRIGGER_SETTINGS,
    kinds: env.OUTRIGGER_KINDS,
    namespaces: env.OUTRIGGER_NAMESPACES,
    lease: { namespace: env.OUTRIGGER_LEASE_NAMESPACE, name: env.OUTRIGGER_LEASE_NAME },
    transport: httpsTransport(() => podConnection(server, env.OUTRIGGER_ACCOUNT_FOLDER)),
    send,
  });

  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => stop.abort());
  await once(endpoints(watcher).listen(env.OUTRIGGER_PORT, env.OUTRIGGER_HOST), 'listening');
  log.info('Watching', {
    kinds: env.OUTRIGGER_KINDS.map(({ kind }) => kind),
    namespaces: env.OUTRIGGER_NAMESPACES,
  });
  await watcher.run(stop.signal);
  // The next start resyncs, so even what was left unsent is not lost.
  log.info('Stopped', { unsent: watcher.outbox.size });
}

/** Runs the watcher as its environment describes it, and ends the process. The host gives the sender. */
export async function runWatcher(sender: () => SendBatch): Promise<never> {
  try {
    await watch(sender());
    process.exit(0);
  } catch (error) {
    log.error('Cannot run', { cause: error instanceof Error ? error.message : String(error) });
    process.exit(1);
  }
}
