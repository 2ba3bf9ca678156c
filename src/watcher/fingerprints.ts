import { hash } from 'node:crypto';
import type { WatchEvent } from '../shared/kube/client.ts';
import { refText, type LiveMeta } from '../shared/kube/objects.ts';
import type { Change } from '../shared/messages/cluster-message.ts';

const halfLength = 11;

/**
 * Tells what an event changed, from a few bytes for each object. Metadata is not kept: an
 * annotation can hold a whole Secret.
 */
export class Fingerprints {
  readonly #prints = new Map<string, string>();

  note(metadata: LiveMeta): void {
    this.#prints.set(refText(metadata), fingerprint(metadata));
  }

  changeIn({ type, object: { metadata } }: WatchEvent): Change {
    const id = refText(metadata);
    if (type === 'DELETED') {
      this.#prints.delete(id);
      return 'membership';
    }
    const before = this.#prints.get(id);
    const after = fingerprint(metadata);
    this.#prints.set(id, after);
    if (!before?.startsWith(after.slice(0, halfLength))) return 'membership';
    // Without a generation, as on a Secret, any write may have changed the content.
    return before === after && metadata.generation !== undefined ? 'status' : 'content';
  }
}

function fingerprint(metadata: LiveMeta): string {
  const { uid, labels, generation, annotations, finalizers, deletionTimestamp } = metadata;
  const content =
    generation === undefined ? [] : [generation, annotations, finalizers, deletionTimestamp];
  return [[uid, labels], content]
    .map((half) => hash('sha256', JSON.stringify(half), 'base64').slice(0, halfLength))
    .join('');
}
