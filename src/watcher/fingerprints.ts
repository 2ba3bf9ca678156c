import { hash } from 'node:crypto';
import type { WatchEvent } from '../shared/kube/client.ts';
import { refText, type LiveMeta } from '../shared/kube/objects.ts';
import type { Change } from '../shared/messages/cluster-message.ts';

const partLength = 11;

/** The field manager of a child or a patch, which stands for one reconcile key. */
const childManager = /^outrigger\.dev\/[^/]+\/[^/]+$/;

export interface Difference {
  change: Change;
  /** Some key manages fields of the object, or did until now, and may not have made this change itself. */
  concernsManager: boolean;
}

/**
 * Tells what an event changed, from a few bytes for each object. Metadata is not kept: an
 * annotation can hold a whole Secret.
 */
export class Fingerprints {
  readonly #prints = new Map<string, string>();

  note(metadata: LiveMeta): void {
    this.#prints.set(refText(metadata), fingerprint(metadata));
  }

  differenceIn({ type, object: { metadata } }: WatchEvent): Difference {
    const id = refText(metadata);
    const before = partsOf(this.#prints.get(id) ?? '');
    const print = fingerprint(metadata);
    const after = partsOf(print);
    const isManaged = before.managers !== '' || after.managers !== '';
    if (type === 'DELETED') {
      this.#prints.delete(id);
      return { change: 'membership', concernsManager: isManaged };
    }
    this.#prints.set(id, print);
    // Without a generation, as on a Secret, any write may have changed the content.
    const isStatus = before.content === after.content && metadata.generation !== undefined;
    return {
      change: before.identity !== after.identity ? 'membership' : isStatus ? 'status' : 'content',
      concernsManager: isManaged && !isEcho(before, after),
    };
  }
}

interface Parts {
  identity: string;
  content: string;
  /** Empty if no key manages any field. */
  managers: string;
  /** When the only such key last wrote. Empty if there are several. */
  writtenAt: string;
}

/**
 * Whether the object's only manager has made the change. Only a manager's own write moves its time forward:
 * somebody who edits or removes its fields leaves that as it is.
 */
export function isEcho(before: Parts, after: Parts): boolean {
  return [after.managers, ''].includes(before.managers) && after.writtenAt > before.writtenAt;
}

function fingerprint(metadata: LiveMeta): string {
  const { uid, labels, generation, annotations, finalizers, deletionTimestamp } = metadata;
  const content =
    generation === undefined ? [] : [generation, annotations, finalizers, deletionTimestamp];
  const entries = (metadata.managedFields ?? []).filter(({ manager }) =>
    childManager.test(manager),
  );
  const managers = [...new Set(entries.map(({ manager }) => manager))].sort();
  const times = managers.length === 1 ? entries.map(({ time = '' }) => time) : [];
  const digests = [[uid, labels], content, ...(managers.length > 0 ? [managers] : [])].map((part) =>
    hash('sha256', JSON.stringify(part), 'base64').slice(0, partLength),
  );
  return [...digests, times.sort().at(-1)].join('');
}

function partsOf(print: string): Parts {
  const part = (index: number): string => print.slice(index * partLength, (index + 1) * partLength);
  const writtenAt = print.slice(3 * partLength);
  return { identity: part(0), content: part(1), managers: part(2), writtenAt };
}
