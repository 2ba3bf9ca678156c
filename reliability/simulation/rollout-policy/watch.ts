// That no version arrives, and no target goes, sooner than the delay, the holds and the cap allow.
import { ExternalSecret, SyncStatus } from '../../../src/controllers/external/kinds/sync.ts';
import { ownerOf } from '../../../src/shared/apply/ownership.ts';
import { fieldOf, type Live } from '../../../src/shared/kube/objects.ts';
import { missing } from '../../../src/shared/unstable.ts';
import { isOurs } from '../checks/invariants.ts';
import type { KeyChange } from '../models/backend.ts';
import type { Change } from '../models/object-store.ts';
import type { World } from '../world.ts';
import type { Operator } from './operator.ts';

/** A batch reads the registry once, and may go on for this long. */
const batchMs = 20_000;

/** Of a target, from one place in a key's changes to another. */
interface Move {
  had: number | undefined;
  index: number;
  change: KeyChange;
}

export const base64Of = ({ stored }: KeyChange): string | undefined =>
  stored && Buffer.from(stored.bytes).toString('base64');

export class PolicyWatch {
  readonly #world: World;
  readonly #operator: Operator;
  /** By the uid of its owner, and then by key: the last of the key's changes that a target has had. */
  readonly #reached = new Map<string, Map<string, number>>();
  /** By key: what was current one delay before the cluster's first reader came. */
  readonly #firstVersions = new Map<string, string | undefined>();
  readonly #deleted = new Set<string>();

  constructor(world: World, operator: Operator) {
    this.#world = world;
    this.#operator = operator;
  }

  check(change: Change): void {
    const { before, after } = change;
    const target = after ?? before;
    if (after?.kind === 'ExternalSecret') this.#noteReader(after);
    if (target?.kind !== 'Secret' || !isOurs(change)) return;
    const owners = this.#world.objects.all('ExternalSecret');
    const owner = owners.find(({ metadata }) => metadata.uid === ownerOf(target)?.uid);
    if (!owner) return;
    for (const { secretKey } of ExternalSecret.parse(owner).spec.data ?? [])
      this.#checkKey(owner, secretKey, fieldOf(fieldOf(after, 'data'), secretKey));
    if (!after) this.#checkDeletion(owner);
  }

  #noteReader(reader: Live): void {
    const { secrets, time } = this.#world;
    const then = time.now() - this.#operator.delaySeconds * 1000;
    for (const { secretKey: key } of ExternalSecret.parse(reader).spec.data ?? [])
      if (!this.#firstVersions.has(key)) this.#firstVersions.set(key, secrets.versionAt(key, then));
  }

  /** Until a first sync has been recorded, its target counts as new. */
  #had({ metadata, status = {} }: Live, key: string): number | undefined {
    const { sources = [] } = SyncStatus.parse(status);
    const isRecorded = sources.some((each) => each.key === key && each.revision);
    return isRecorded ? this.#reached.get(metadata.uid)?.get(key) : undefined;
  }

  #checkKey(owner: Live, key: string, value: unknown): void {
    const { uid, name } = owner.metadata;
    const reached = this.#reached.get(uid) ?? new Map<string, number>();
    const last = reached.get(key);
    const changes = this.#world.secrets.changesOf(key);
    const index = changes.findIndex((each, at) => at >= (last ?? 0) && base64Of(each) === value);
    const change = changes[index];
    if (!change || index === last) return;
    this.#judge(name, key, { had: this.#had(owner, key), index, change });
    this.#reached.set(uid, reached.set(key, index));
  }

  #judge(name: string, key: string, { had, index, change }: Move): void {
    // A new target cannot be kept from lacking a key that is gone.
    if (had === undefined && !change.stored) return;
    const what = `${name} has ${key} ${change.stored?.version ?? missing}`;
    if (change.at > (this.#operator.heldSince.get(key) ?? Infinity) + batchMs)
      this.#world.violate('Nothing passes a hold', what);
    if (this.#isBehind(key, had, index) && !this.#isDue(key, change))
      this.#world.violate('Nothing arrives early', what);
  }

  /** Whether there is an older version that the target should have had in the place of this one. */
  #isBehind(key: string, had: number | undefined, index: number): boolean {
    const { objects, secrets } = this.#world;
    const isThere = (at: number | undefined): boolean =>
      secrets.changesOf(key)[at ?? NaN]?.stored !== undefined;
    if (had !== undefined) return isThere(had);
    const first = this.#firstVersions.get(key);
    const isFirstTarget = this.#reached.values().every((each) => !each.has(key));
    if (isFirstTarget) return first !== undefined && secrets.readOld(key, first) !== undefined;

    const furthest = Math.max(0, ...[...this.#reached.values()].map((each) => each.get(key) ?? 0));
    const isFollowed = objects.all('ExternalSecret').some((peer) => isThere(this.#had(peer, key)));
    // Once a deletion has arrived the key is new again, though a capped target may still hold it.
    return isFollowed && furthest < index && isThere(furthest);
  }

  #isDue(key: string, { stored, at }: KeyChange): boolean {
    const { secrets, time } = this.#world;
    const delayMs = this.#operator.delaySeconds * 1000;
    const [, firstRotation] = secrets.changesOf(key);
    return (
      this.#operator.hasPushed(key, stored?.version ?? missing) ||
      time.now() >= Math.min(at + delayMs, (firstRotation?.at ?? at) + 2 * delayMs)
    );
  }

  #checkDeletion({ metadata, status = {} }: Live): void {
    const { approval, cap } = this.#operator;
    const isWaiting = SyncStatus.parse(status).deletionTicket === approval;
    this.#deleted.add(metadata.name);
    const isOver = approval === 0 && this.#deleted.size > cap;
    if (isWaiting || isOver) this.#world.violate('Deletions stop at the cap', metadata.name);
  }
}
