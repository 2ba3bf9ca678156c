import type { KubeClient } from '../../kube/client.ts';
import type { Live, LiveMeta } from '../../kube/objects.ts';
import { objectVersion } from '../../messages/key.ts';
import type { ReconcileHooks } from '../extension.ts';
import { isLostRace } from '../result.ts';
import { statusManagerOf } from './field-managers.ts';
import type { Reconcile } from './run.ts';

/** Each sibling can win this many races in one reconcile of its own. */
const writesInAReconcile = 3;

/** The object that is being reconciled, followed through the reconcile's own writes to it. */
export class Primary {
  readonly run: Reconcile;
  readonly hooks: readonly ReconcileHooks[];
  /** For its status and metadata. It is also the name of the finalizer. */
  readonly fieldManager: string;
  /** The generation that the reconcile is working to, even if the object moves on. */
  readonly generation: number | undefined;
  live: Live;
  #isOvertaken = false;

  constructor(run: Reconcile, live: Live, hooks: readonly ReconcileHooks[]) {
    this.run = run;
    this.hooks = hooks;
    this.fieldManager = statusManagerOf(run.controller.name);
    this.generation = live.metadata.generation;
    this.live = live;
    run.seen.push(objectVersion(live.metadata));
    run.sharing.sawObject(objectVersion(live.metadata));
  }

  get hasFinalizer(): boolean {
    return this.live.metadata.finalizers?.includes(this.fieldManager) ?? false;
  }

  get isHeldByExtension(): boolean {
    return this.hooks.some((each) => each.needsFinalizer?.(this.live));
  }

  setFinalizer(present: boolean): Promise<void> {
    return this.patchMetadata(({ finalizers = [] }) => {
      if (this.hasFinalizer === present) return undefined;
      const others = finalizers.filter((name) => name !== this.fieldManager);
      return { finalizers: present ? [...others, this.fieldManager] : others };
    });
  }

  /** Writes nothing if there are no changes to make. */
  patchMetadata(
    changesTo: (now: LiveMeta) => object | undefined,
    kube = this.run.kube,
  ): Promise<void> {
    const { fieldManager, run } = this;
    return this.write(kube, async (live) => {
      const metadata = changesTo(live.metadata);
      if (!metadata) return live;
      return kube.patch(run.controller.kind, live.metadata, { metadata }, { fieldManager });
    });
  }

  /** Makes a write that is conditional on the object as last seen, and again if that was stale. */
  async write(kube: KubeClient, write: (live: Live) => Promise<Live>, attempt = 1): Promise<void> {
    const { controller, siblings } = this.run;
    try {
      this.advance(await write(this.live));
    } catch (error) {
      if (!isLostRace(error) || attempt === writesInAReconcile * (siblings.length + 1)) throw error;
      const latest = await kube.get(controller.kind, this.live.metadata);
      if (latest?.metadata.uid !== this.live.metadata.uid) throw error;
      this.live = latest;
      this.#isOvertaken = true;
      await this.write(kube, write, attempt + 1);
    }
  }

  /** Takes the result of a write that was conditional on `live`. A new generation is still news. */
  advance(written: Live): void {
    if (written === this.live) return;
    const isEcho = !this.#isOvertaken && written.metadata.generation === this.generation;
    if (isEcho) this.run.seen.push(objectVersion(written.metadata));
    this.live = written;
  }
}
