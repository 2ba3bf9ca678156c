import { once } from 'node:events';
import { hostname } from 'node:os';
import { Registry } from 'prom-client';
import * as z from 'zod';
import type { App } from '../../shared/kit/declarations.ts';
import { loggable } from '../../shared/kube/errors.ts';
import type { Transport } from '../../shared/kube/transport.ts';
import { Settings } from '../../shared/runtime/settings.ts';
import { jsonVariable, readEnvironment } from '../../shared/util/environment.ts';
import { systemClock, systemRandom, type System } from '../../shared/util/system.ts';
import { endpoints, metricsOf } from '../../watcher/endpoints.ts';
import { PodEnvironment, podLog as log } from '../../watcher/pod.ts';
import { WatcherSettings } from '../../watcher/settings.ts';
import type { ReadChanges } from '../cell/notifier.ts';
import { Election, ElectionSettings } from './election.ts';
import { Leader } from './leader.ts';
import type { Link } from './link.ts';
import { ProcessMetrics } from './metrics.ts';

export interface ProcessPlan {
  app: App;
  readChanges: ReadChanges;
  transport: Transport;
  host: 'worker' | 'standalone';
  /** Called once. What it returns makes the link for each term. */
  links(system: System, metrics: ProcessMetrics): () => Link;
}

const Overridden = jsonVariable(z.looseObject({})).prefault('{}');

const Environment = PodEnvironment.extend({
  OUTRIGGER_TAKE_OVER: z.stringbool().default(false),
  OUTRIGGER_CONCURRENCY: z.coerce.number().int().positive().default(5),
  OUTRIGGER_SETTINGS: Overridden,
  OUTRIGGER_WATCHER_SETTINGS: Overridden,
  OUTRIGGER_ELECTION_SETTINGS: jsonVariable(ElectionSettings).prefault('{}'),
});

/** A message costs nothing here, and the next page of a resync waits behind the last one's reconciles. */
const inProcess = {
  runtime: { resyncPauseSeconds: 0, resyncPageSize: 100, auditPageSize: 200 },
  watcher: { gatherSeconds: 0.005 },
};

/** Serves a cluster whenever this process holds its Lease, until it is stopped. */
export async function runProcess(plan: ProcessPlan, stop: AbortSignal): Promise<void> {
  const env = readEnvironment(Environment);
  // One controller's forgotten `await` must not end all the others.
  process.on('unhandledRejection', (error) => {
    log.error('A promise that nobody awaited has failed', loggable(error));
  });
  const system = { clock: systemClock, random: systemRandom, log };
  const lease = { namespace: env.OUTRIGGER_LEASE_NAMESPACE, name: env.OUTRIGGER_LEASE_NAME };
  const election = new Election({
    ...{ ...system, ...plan, lease },
    settings: env.OUTRIGGER_ELECTION_SETTINGS,
    identity: `${hostname()}_${systemRandom.id().slice(0, 8)}`,
    takesOver: env.OUTRIGGER_TAKE_OVER,
  });
  const metrics = new ProcessMetrics();
  const newLink = plan.links(system, metrics);
  const parts = {
    ...{ ...system, ...plan, metrics, lease, election },
    settings: Settings.parse({ ...inProcess.runtime, ...env.OUTRIGGER_SETTINGS }),
    watcherSettings: WatcherSettings.parse({
      ...inProcess.watcher,
      ...env.OUTRIGGER_WATCHER_SETTINGS,
    }),
    kinds: env.OUTRIGGER_KINDS,
    namespaces: env.OUTRIGGER_NAMESPACES,
    concurrency: env.OUTRIGGER_CONCURRENCY,
  };

  let term: { leader: Leader; registry: Registry } | undefined;
  metrics.gauge('leader', 'Whether this process serves the cluster.', () => term !== undefined);
  metrics.gauge('workqueue_depth', 'Messages that are waiting or being handled.', () =>
    term ? term.leader.cell.work.depth + term.leader.cell.notify.depth : 0,
  );
  // One that waits for the Lease is ready, or a new Pod could never take the old one's place.
  const server = endpoints(() => ({
    faults: [election.fault ?? [], term?.leader.faults ?? []].flat(),
    registry: term?.registry ?? metrics.registry,
  }));
  await once(server.listen(env.OUTRIGGER_PORT, env.OUTRIGGER_HOST), 'listening');
  const address = server.address();
  log.info('Started', {
    host: plan.host,
    port: typeof address === 'object' ? address?.port : undefined,
  });

  await election.run(async (end) => {
    const leader = new Leader(parts, newLink());
    term = { leader, registry: Registry.merge([metrics.registry, metricsOf(leader.watcher)]) };
    await leader.serve(end);
    term = undefined;
  }, stop);
  log.info('Stopped');
}
