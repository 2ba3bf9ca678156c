import { once } from 'node:events';
import type { SendBatch } from '../shared/messages/queues.ts';
import { jsonVariable, readEnvironment } from '../shared/util/environment.ts';
import { systemClock, systemRandom } from '../shared/util/system.ts';
import { endpoints, metricsOf } from './endpoints.ts';
import { PodEnvironment, podLog as log, podTransport, runPod } from './pod.ts';
import { WatcherSettings } from './settings.ts';
import { Watcher } from './watcher.ts';

const Environment = PodEnvironment.extend({
  OUTRIGGER_SETTINGS: jsonVariable(WatcherSettings).prefault('{}'),
});

async function watch(send: SendBatch, stop: AbortSignal): Promise<void> {
  const env = readEnvironment(Environment);
  const watcher = new Watcher({
    clock: systemClock,
    random: systemRandom,
    log,
    settings: env.OUTRIGGER_SETTINGS,
    kinds: env.OUTRIGGER_KINDS,
    namespaces: env.OUTRIGGER_NAMESPACES,
    lease: { namespace: env.OUTRIGGER_LEASE_NAMESPACE, name: env.OUTRIGGER_LEASE_NAME },
    transport: podTransport(),
    send,
  });

  const registry = metricsOf(watcher);
  const server = endpoints(() => ({ faults: watcher.faults, registry }));
  await once(server.listen(env.OUTRIGGER_PORT, env.OUTRIGGER_HOST), 'listening');
  log.info('Watching', {
    kinds: env.OUTRIGGER_KINDS.map(({ kind }) => kind),
    namespaces: env.OUTRIGGER_NAMESPACES,
  });
  await watcher.run(stop);
  // The next start resyncs, so even what was left unsent is not lost.
  log.info('Stopped', { unsent: watcher.outbox.size });
}

/** Runs the watcher as its environment describes it, and ends the process. The host gives the sender. */
export function runWatcher(sender: () => SendBatch): Promise<never> {
  return runPod((stop) => watch(sender(), stop));
}
