import { createServer, type Server } from 'node:http';
import { Counter, Gauge, Registry } from 'prom-client';
import type { KindWatch } from './kind-watch.ts';
import type { Watcher } from './watcher.ts';

const leaseTimeoutMs = 3000;

/** `/healthz` holds as long as the process answers: a restart fixes neither SQS nor the API server. */
export function endpoints(look: () => { faults: string[]; registry: Registry }): Server {
  return createServer((request, response) => {
    const answer = (status: number, body: string, type = 'text/plain'): void => {
      response.writeHead(status, { 'content-type': type }).end(body);
    };
    const [path] = (request.url ?? '').split('?');
    const { faults, registry } = look();
    if (path === '/metrics') {
      void registry.metrics().then((body) => answer(200, body, registry.contentType));
    } else if (path === '/readyz' && faults.length > 0) answer(503, `${faults.join('\n')}\n`);
    else if (path === '/readyz' || path === '/healthz') answer(200, 'ok\n');
    else answer(404, 'Try /healthz, /readyz or /metrics.\n');
  });
}

type Sample = [labels: { kind?: string }, value: number];

export function metricsOf(watcher: Watcher): Registry {
  const registry = new Registry();
  const define = (name: string, help: string, read: () => Sample[] | Promise<Sample[]>): void => {
    const options = { name: `outrigger_${name}`, help, labelNames: ['kind'] };
    async function collect(this: Counter | Gauge): Promise<void> {
      const samples = await read();
      this.reset();
      for (const [labels, value] of samples) this.inc(labels, value);
    }
    const Metric = name.endsWith('_total') ? Counter : Gauge;
    new Metric({ ...options, collect, registers: [registry] });
  };
  const kinds = [...Map.groupBy(watcher.watches, ({ kind }) => kind.kind)];
  const byKind = (read: (watches: KindWatch[]) => number) => (): Sample[] =>
    kinds.map(([kind, watches]) => [{ kind }, read(watches)]);
  const total = (count: 'events' | 'lists'): (() => Sample[]) =>
    byKind((watches) => watches.reduce((sum, watch) => sum + watch[count], 0));
  const { outbox } = watcher;

  define(
    'watch_connected',
    'Whether the kind is being watched, in every namespace that is served, or need not exist.',
    byKind((watches) => Number(watches.every(({ connected, isAbsent }) => connected || isAbsent))),
  );
  define('watch_events_total', 'Events received.', total('events'));
  define(
    'watch_resource_version',
    'How far the watch has come.',
    byKind((watches) => Math.max(...watches.map((watch) => Number(watch.resourceVersion) || 0))),
  );
  define('watch_lists_total', 'Complete lists. Each causes an audit.', total('lists'));
  define('events_dropped_total', 'Events of objects that nobody has read.', () => [
    [{}, watcher.filter.dropped],
  ]);
  define('events_unchecked', 'Events that wait for a look at what has been read.', () => [
    [{}, watcher.filter.unchecked],
  ]);
  define('outbox_messages', 'Messages that the queue has yet to accept.', () => [
    [{}, outbox.size],
  ]);
  define('messages_sent_total', 'Messages that the queue accepted.', () => [[{}, outbox.sent]]);
  define('send_failures_total', 'Messages to send again.', () => [[{}, outbox.failedSends]]);
  define(
    'lease_age_seconds',
    'Time since the functions answered a heartbeat. +Inf if there is no Lease to be read.',
    async () => [[{}, (await watcher.leaseAge(AbortSignal.timeout(leaseTimeoutMs))) ?? Infinity]],
  );
  return registry;
}
