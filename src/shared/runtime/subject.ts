import type { KubeClient } from '../kube/client.ts';
import type { Live } from '../kube/objects.ts';
import { objectVersion } from '../messages/key.ts';
import type { AnyController } from './app.ts';
import { isLostRace } from './failure.ts';

const maxWriteAttempts = 3;

/** The object of a pass, followed through the pass's own writes to it. */
export class Subject {
  readonly controller: AnyController;
  readonly fieldManager: string;
  /** The generation that the pass is working to, even if the object moves on. */
  readonly generation: number | undefined;
  /** The versions that hold nothing but what this pass read and wrote. Their events are no news. */
  readonly seen: string[];
  live: Live;
  #overtaken = false;

  constructor(controller: AnyController, live: Live) {
    this.controller = controller;
    this.fieldManager = `outrigger.dev/${controller.name}`;
    this.generation = live.metadata.generation;
    this.seen = [objectVersion(live.metadata)];
    this.live = live;
  }

  get hasFinalizer(): boolean {
    return this.live.metadata.finalizers?.includes(this.fieldManager) ?? false;
  }

  async setFinalizer(kube: KubeClient, present: boolean): Promise<void> {
    await this.write(kube, async (live) => {
      if (this.hasFinalizer === present) return live;
      const others = (live.metadata.finalizers ?? []).filter((name) => name !== this.fieldManager);
      const finalizers = present ? [...others, this.fieldManager] : others;
      return kube.patch(
        this.controller.kind,
        live,
        { metadata: { finalizers } },
        this.fieldManager,
      );
    });
  }

  /** Makes a write that is conditional on the object as last seen, and again if that was stale. */
  async write(kube: KubeClient, write: (live: Live) => Promise<Live>, attempt = 1): Promise<void> {
    try {
      const written = await write(this.live);
      if (written !== this.live && !this.#overtaken)
        this.seen.push(objectVersion(written.metadata));
      this.live = written;
    } catch (error) {
      if (!isLostRace(error) || attempt === maxWriteAttempts) throw error;
      const latest = await kube.get(this.controller.kind, this.live.metadata);
      if (latest?.metadata.uid !== this.live.metadata.uid) throw error;
      this.live = latest;
      this.#overtaken = true;
      await this.write(kube, write, attempt + 1);
    }
  }
}
