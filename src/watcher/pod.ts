// What the watcher and the controller's process do alike as Pods.
import { setMaxListeners } from 'node:events';
import { readFile } from 'node:fs/promises';
import { isIPv6 } from 'node:net';
import { join } from 'node:path';
import * as z from 'zod';
import { httpsTransport, type Transport } from '../shared/kube/transport.ts';
import { Namespaces } from '../shared/messages/cluster-message.ts';
import { WatchedKind } from '../shared/messages/watch-list.ts';
import { jsonVariable, readEnvironment } from '../shared/util/environment.ts';
import type { Log } from '../shared/util/system.ts';

export const PodEnvironment = z.object({
  OUTRIGGER_KINDS: jsonVariable(z.array(WatchedKind)),
  OUTRIGGER_NAMESPACES: jsonVariable(Namespaces).optional(),
  OUTRIGGER_LEASE_NAMESPACE: z.string(),
  OUTRIGGER_LEASE_NAME: z.string(),
  OUTRIGGER_HOST: z.string().default('127.0.0.1'),
  OUTRIGGER_PORT: z.coerce.number().int().default(8080),
});

const Account = z.object({
  KUBERNETES_SERVICE_HOST: z.string(),
  KUBERNETES_SERVICE_PORT: z.coerce.number().int(),
  OUTRIGGER_ACCOUNT_FOLDER: z.string(),
});

const logAt =
  (level: string): Log['info'] =>
  (message, fields) =>
    console.log(JSON.stringify({ level, message, timestamp: new Date().toISOString(), ...fields }));
export const podLog: Log = { info: logAt('INFO'), warn: logAt('WARN'), error: logAt('ERROR') };

/** The kubelet replaces a token when a fifth of its life is left. */
const rereadMs = 1000;

/** As the Pod's ServiceAccount. */
export function podTransport(): Transport {
  const env = readEnvironment(Account);
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  const server = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  const read = (file: string): Promise<string> =>
    readFile(join(env.OUTRIGGER_ACCOUNT_FOLDER, file), 'utf8');
  let last = { at: -Infinity, ca: '', token: '' };
  return httpsTransport(async () => {
    if (Date.now() > last.at + rereadMs)
      last = { at: Date.now(), ca: await read('ca.crt'), token: await read('token') };
    return { server, tls: { ca: last.ca }, token: last.token };
  });
}

/** Runs the work until a signal asks it to stop, and then ends the process. */
export async function runPod(work: (stop: AbortSignal) => Promise<void>): Promise<never> {
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  for (const signal of ['SIGTERM', 'SIGINT', 'disconnect']) process.on(signal, () => stop.abort());
  try {
    await work(stop.signal);
    process.exit(0);
  } catch (error) {
    const message = error instanceof Error ? error.message : String(error);
    podLog.error('Cannot run', {
      cause: error instanceof z.ZodError ? z.prettifyError(error) : message,
    });
    process.exit(1);
  }
}
