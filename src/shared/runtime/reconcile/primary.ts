import type { KubeClient } from '../../kube/client.ts';
import type { Live, LiveMeta } from '../../kube/objects.ts';
import { objectVersion } from '../../messages/key.ts';
import { isLostRace } from '../failure.ts';
import { statusManagerOf } from './field-managers.ts';
import type { Role } from '../../kit/declarations.ts';

/** Each sibling can win this many races in one pass of its own. */
const writesInAPass = 3;

/** The object of a pass, followed through the pass's own writes to it. */
export class Primary {
  readonly role: Role;
  readonly fieldManager: string;
  /** The generation that the pass is working to, even if the object moves on. */
  readonly generation: number | undefined;
  /** The versions that hold nothing but what this pass read and wrote. Their events are no news. */
  readonly seen: string[];
  live: Live;
  #overtaken = false;

  constructor(role: Role, live: Live) {
    this.role = role;
    this.fieldManager = statusManagerOf(role.controller.name);
    this.generation = live.metadata.generation;
    this.seen = [objectVersion(live.metadata)];
    this.live = live;
  }

  get hasFinalizer(): boolean {
    return this.live.metadata.finalizers?.includes(this.fieldManager) ?? false;
  }

  setFinalizer(kube: KubeClient, present: boolean): Promise<void> {
    return this.patchMetadata(kube, ({ finalizers = [] }) => {
      if (this.hasFinalizer === present) return undefined;
      const others = finalizers.filter((name) => name !== this.fieldManager);
      return { finalizers: present ? [...others, this.fieldManager] : others };
    });
  }

  /** Writes nothing if there are no changes to make. */
  patchMetadata(kube: KubeClient, changesTo: (now: LiveMeta) => object | undefined): Promise<void> {
    const { fieldManager, role } = this;
    return this.write(kube, async (live) => {
      const metadata = changesTo(live.metadata);
      if (!metadata) return live;
      return kube.patch(role.controller.kind, live.metadata, { metadata }, { fieldManager });
    });
  }

  /** Makes a write that is conditional on the object as last seen, and again if that was stale. */
  async write(kube: KubeClient, write: (live: Live) => Promise<Live>, attempt = 1): Promise<void> {
    const { controller, siblings } = this.role;
    try {
      this.advance(await write(this.live));
    } catch (error) {
      if (!isLostRace(error) || attempt === writesInAPass * (siblings.length + 1)) throw error;
      const latest = await kube.get(controller.kind, this.live.metadata);
      if (latest?.metadata.uid !== this.live.metadata.uid) throw error;
      this.live = latest;
      this.#overtaken = true;
      await this.write(kube, write, attempt + 1);
    }
  }

  /** Takes the result of a write that was conditional on `live`. A new generation is still news. */
  advance(written: Live): void {
    if (written === this.live) return;
    const isEcho = !this.#overtaken && written.metadata.generation === this.generation;
    if (isEcho) this.seen.push(objectVersion(written.metadata));
    this.live = written;
  }
}
