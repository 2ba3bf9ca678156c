// A cluster's durable state, as it is kept in the cluster itself: the versions in use, counted deletions, expiries.
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import * as z from 'zod';
import type { KubeClient } from '../../shared/kube/client.ts';
import type { ObjectRef } from '../../shared/kube/objects.ts';
import type { RecordStore } from '../../shared/runtime/ports.ts';
import { Batcher } from '../../shared/util/batcher.ts';
import { digest } from '../../shared/util/digest.ts';
import { jsonOf } from '../../shared/util/json.ts';
import { MirrorMap } from './config-map.ts';
import { signatureOf } from './signature.ts';

const AnyRecord = z.looseObject({});

export const MirroredRecord = z.object({
  type: z.enum(['stage', 'cluster', 'expiries']),
  owner: z.string().optional(),
  name: z.string(),
  record: AnyRecord,
  signature: z.string(),
});

/** Without a record, it is deleted. */
export type Save = (place: Place, record?: object) => Promise<void>;
type Place = { type: string; owner: string | undefined; name: string };

/** A ConfigMap holds 1 MiB, so the records are spread over sixteen, by the first digit of their key. */
const shards = Array.from('0123456789abcdef');

const keyOf = ({ type, owner, name }: Place): string => digest(type, owner, name);

const shardOf = (kube: KubeClient, lease: ObjectRef, digit: string): MirrorMap =>
  new MirrorMap(kube, lease, `state-${digit}`);

/** A cluster's ConfigMaps, and the key that signs what is in them. */
export interface Mirror {
  kube: KubeClient;
  lease: ObjectRef;
  digestKey: string;
}

/** Writes records to one cluster. It remembers what it has written, so that a record at rest costs no call. */
export class RecordMirror {
  readonly #saved = new LRUCache<string, { text?: string; saving: Promise<void> }>({ max: 20_000 });
  readonly #batcher = new Batcher<[string, string | undefined], void>();

  saver({ kube, lease, digestKey }: Mirror): Save {
    return ({ type, owner, name }, record) => {
      const content = { type, owner, name, record };
      const key = keyOf(content);
      const text =
        record && JSON.stringify({ ...content, signature: signatureOf(content, digestKey) });
      const last = this.#saved.get(key);
      if (last && last.text === text) return last.saving;
      const digit = key.charAt(0);
      const saving = this.#batcher.join(digit, [key, text], (changes) =>
        shardOf(kube, lease, digit).change(() => Object.fromEntries(changes)),
      );
      this.#saved.set(key, { text, saving });
      saving.catch(() => this.#saved.delete(key));
      return saving;
    };
  }

  /** Writes again what somebody has edited or deleted. Only for a host that is the one writer. */
  async repair({ kube, lease }: Mirror): Promise<void> {
    const keys = Map.groupBy(this.#saved.keys(), (key) => key.charAt(0));
    const latest = (key: string): [string, string | undefined][] => {
      const saved = this.#saved.peek(key);
      return saved ? [[key, saved.text]] : [];
    };
    for (const [digit, own] of keys)
      await shardOf(kube, lease, digit).change(() => Object.fromEntries(own.flatMap(latest)));
  }

  /** For when another process may have written them. */
  forget(): void {
    this.#saved.clear();
  }
}

/** A store that has each of its writes saved too. */
export function mirrored(store: RecordStore, save: Save): RecordStore {
  return {
    collection(schema, type, owner) {
      const records = store.collection(schema, type, owner);
      return {
        ...records,
        put: (name, record) =>
          records.put(name, record).then(() => save({ type, owner, name }, record)),
        delete: (name) => records.delete(name).then(() => save({ type, owner, name })),
        async update(name, change) {
          const record = await records.update(name, change);
          await save({ type, owner, name }, record);
          return record;
        },
      };
    },
  };
}

export async function readRecord(
  kube: KubeClient,
  lease: ObjectRef,
  place: Place,
): Promise<unknown> {
  const key = keyOf(place);
  const text = (await shardOf(kube, lease, key.charAt(0)).read())?.[key];
  return MirroredRecord.safeParse(jsonOf(text ?? '')).data?.record;
}

/** Puts what the cluster holds into a store. A record that somebody has edited is left out, as if it were new. */
export async function restoreRecords(
  { kube, lease, digestKey }: Mirror,
  store: RecordStore,
): Promise<void> {
  const maps = await Promise.all(shards.map((digit) => shardOf(kube, lease, digit).read()));
  const records = maps
    .flatMap((data = {}) => Object.values(data))
    .flatMap((text = '') => MirroredRecord.safeParse(jsonOf(text)).data ?? [])
    .filter(({ signature, ...content }) => signature === signatureOf(content, digestKey));
  await pLimit(50).map(records, ({ type, owner, name, record }) =>
    store.collection(AnyRecord, type, owner).update(name, () => record),
  );
}
