import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { Metrics } from '../../shared/runtime/ports.ts';

/** The metrics that the functions send to CloudWatch, under the same names, for Prometheus. */
export class ProcessMetrics implements Metrics {
  readonly registry = new Registry();
  readonly #counters = new Map<string, Counter>();
  readonly #reconciles = new Counter({
    name: 'outrigger_reconcile_total',
    help: 'Reconciles, by how they ended.',
    labelNames: ['controller', 'result'],
    registers: [this.registry],
  });
  readonly #seconds = new Histogram({
    name: 'outrigger_reconcile_time_seconds',
    help: 'How long reconciles took.',
    labelNames: ['controller'],
    registers: [this.registry],
  });

  reconciled(controller: string, result: string, seconds: number): void {
    this.#reconciles.inc({ controller, result });
    this.#seconds.observe({ controller }, seconds);
  }

  heartbeat(): void {
    this.count('heartbeats_total');
  }

  count(name: `${string}_total`): void {
    const options = {
      name: `outrigger_${name}`,
      help: 'As on CloudWatch.',
      registers: [this.registry],
    };
    const counter = this.#counters.get(name) ?? new Counter(options);
    this.#counters.set(name, counter);
    counter.inc();
  }

  gauge(name: string, help: string, read: () => number | boolean): void {
    function collect(this: Gauge): void {
      this.set(Number(read()));
    }
    new Gauge({ name: `outrigger_${name}`, help, collect, registers: [this.registry] });
  }
}
