import { finishAll } from '../shared/util/waiting.ts';
import type { BuiltApp } from '../tools/build/build-app.ts';
import { startControllerManager, type ControlPlane } from './kubernetes/control-plane.ts';
import { metricsOf, startPod, type Pod } from './kubernetes/pods.ts';
import type { Releases } from './kubernetes/release.ts';
import { valuesOf, type Hosting, type Wiring } from './kubernetes/values.ts';
import { poll } from './polling.ts';
import { StackError, type Site } from './site.ts';

export interface InstallationParts {
  site: Site;
  releases: Releases;
  wiring: Omit<Wiring, 'cluster'>;
  build(): BuiltApp;
}

/** The chart's release in one cluster, and its Pods. */
export class Installation {
  readonly plane: ControlPlane;
  host: Hosting['host'] | undefined;
  readonly #parts: InstallationParts;
  /** Those of the hosts that it has had. */
  readonly #pods = new Map<string, Pod>();
  #running: Pod[] = [];

  constructor(plane: ControlPlane, parts: InstallationParts) {
    this.plane = plane;
    this.#parts = parts;
  }

  /** The watcher, or the controller's replicas. */
  get pods(): readonly Pod[] {
    return this.#running;
  }

  /** Installs the chart or, as a move to another host does, upgrades it with other values. */
  async serveBy(hosting: Hosting): Promise<void> {
    const { site, releases, wiring } = this.#parts;
    const { plane, host: last } = this;
    for (const { name } of this.#running.splice(0)) await site.component(name).stop();
    const values = valuesOf(hosting, { ...wiring, cluster: plane.name });
    await releases.install(plane, this.#parts.build(), values);
    this.host = hosting.host;
    await finishAll([this.addReplica(), ...(last ? [] : [startControllerManager(site, plane)])]);
  }

  async addReplica(): Promise<void> {
    const { site } = this.#parts;
    const part = this.host === 'lambda' ? 'watcher' : 'controller';
    const number = this.#running.length + 1;
    const name = `${part}-${this.plane.name}${number > 1 ? `-${number}` : ''}`;
    const kinds = (): BuiltApp['access']['clusterWide']['kinds'] =>
      this.#parts.build().access.clusterWide.kinds;
    const known = this.#pods.get(name);
    if (known) await site.component(name).start();
    const pod = known ?? (await startPod(site, this.plane, { part, name }, kinds));
    this.#pods.set(name, pod);
    this.#running.push(pod);
  }

  /** How many messages its process has yet to handle. One that does not lead yet counts as busy. */
  async backlog(): Promise<number> {
    if (this.host === 'lambda') return 0;
    const depths = await Promise.all(
      this.#running.map(async (pod) => {
        const metrics = await metricsOf(pod);
        // The watcher's first two messages are a heartbeat and the audit.
        const isServing =
          metrics.get('leader') === 1 && (metrics.get('messages_sent_total') ?? 0) > 1;
        return metrics.size === 0 || isServing ? [metrics.get('workqueue_depth') ?? 0] : [];
      }),
    );
    return depths.flat().length > 0 ? Math.max(...depths.flat()) : 1;
  }
}

/** One look could fall between a write and the message that it causes. */
const looksInARow = 3;

/** Waits until nothing is waiting or being handled. `log` is where to look if that never happens. */
export async function untilIdle(
  { signal }: Pick<Site, 'signal'>,
  backlogs: () => Promise<number>[],
  { timeoutMs, log }: { timeoutMs: number; log: string },
): Promise<void> {
  let emptyLooks = 0;
  const hasStayedEmpty = async (): Promise<boolean> => {
    emptyLooks = (await Promise.all(backlogs())).every((depth) => depth === 0) ? emptyLooks + 1 : 0;
    return emptyLooks === looksInARow;
  };
  if (!(await poll(hasStayedEmpty, { timeoutMs, signal, everyMs: 100 })))
    throw new StackError(`The queues do not run empty.\nSee ${log}`);
}
