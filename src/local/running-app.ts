import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { sqsQueues } from '../hosts/aws/sqs.ts';
import { fifoEnvelope } from '../shared/messages/cluster-message.ts';
import { systemRandom } from '../shared/util/system.ts';
import { finishAll } from '../shared/util/waiting.ts';
import type { BuiltApp } from '../tools/build/build-app.ts';
import { writeBundle } from '../tools/build/bundling/bundles.ts';
import type { Queue } from './aws/resources.ts';
import type { LocalCell } from './cell.ts';
import type { Installation } from './installations.ts';
import type { ControlPlane } from './kubernetes/control-plane.ts';
import type { ClientOptions } from './aws/account.ts';
import type { Releases } from './kubernetes/release.ts';
import type { Component } from './site.ts';
import type { Workspace } from './workspace.ts';

type Cluster = ControlPlane & { installation: Installation; queue?: Queue };

/** The parts of a stack that a new build reaches. */
interface Stack {
  workspace: Workspace;
  clusters: Cluster[];
  releases: Releases;
  aws: ClientOptions;
  functions?: LocalCell['functions'];
  component(name: string): Component;
}

/** The app that a stack runs, and how a new build of it takes the place of the last. */
export class RunningApp {
  /** The last good one. */
  build: BuiltApp;
  readonly #folders: string[] = [];

  constructor(build: BuiltApp) {
    this.build = build;
  }

  async reload(stack: Stack, next: BuiltApp): Promise<void> {
    const { clusters, releases } = stack;
    const last = this.build;
    const hasSameChart = isDeepStrictEqual(
      [last.crds, last.installs, last.access],
      [next.crds, next.installs, next.access],
    );
    // A process has its code from the chart.
    const outdated = clusters.filter(
      ({ installation }) => !hasSameChart || installation.host !== 'lambda',
    );
    await finishAll(outdated.map((cluster) => releases.check(cluster, next)));
    const installAll = async (build: BuiltApp): Promise<void> => {
      await releases.writeChart(build);
      await finishAll(outdated.map((cluster) => releases.upgrade(cluster, build)));
    };
    try {
      await installAll(next);
      await this.#updateFunction(stack, next);
    } catch (error) {
      // The last build runs on, and needs its own schemas and rights.
      await Promise.allSettled([installAll(last)]);
      throw error;
    }
    this.build = next;

    const watchesSameKinds = isDeepStrictEqual(
      last.access.clusterWide.kinds,
      next.access.clusterWide.kinds,
    );
    const catchUp = async ({ name, queue, installation }: Cluster): Promise<void> => {
      // A running garbage collector takes half a minute to find a new CRD.
      if (!watchesSameKinds) await restart(stack.component(`controller-manager-${name}`));
      const isWatcher = installation.host === 'lambda';
      for (const pod of isWatcher && watchesSameKinds ? [] : installation.pods)
        await restart(stack.component(pod.name));
      if (isWatcher && queue) await resync(stack, queue);
    };
    await finishAll(clusters.map(catchUp));
  }

  async #updateFunction(
    { workspace, functions }: Stack,
    { reconcile, notify }: BuiltApp,
  ): Promise<void> {
    if (!functions) return;
    const folder = await mkdtemp(join(workspace.state, 'reconcile-'));
    await functions.reconcile.update(await writeBundle(reconcile, folder));
    if (notify) await functions.notify.update(await writeBundle(notify, join(folder, 'notify')));
    this.#folders.push(folder);
    // The build before this one may still be at work, and need its source map.
    for (const outdated of this.#folders.splice(0, this.#folders.length - 2)) {
      await rm(outdated, { recursive: true });
    }
  }
}

async function restart(component: Component): Promise<void> {
  await component.stop();
  await component.start();
}

async function resync({ aws }: Stack, queue: Queue): Promise<void> {
  await sqsQueues(aws).send(queue.url, [fifoEnvelope({ v: 1, type: 'resync' }, systemRandom)]);
}
