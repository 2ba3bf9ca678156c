// What the functions tell the watcher: which objects somebody has read. It is kept on the cluster's Lease.
import { hash } from 'node:crypto';
import type { ObjectMeta } from '../kube/objects.ts';
import type { Changed } from './cluster-message.ts';
import { keyText, kindText } from './key.ts';

/** `<epoch>:<bits>`. Bits are only ever added, unless the epoch changes. */
export const interestAnnotation = 'outrigger.dev/interest';
/** Each heartbeat applies it. So it goes with a rollback to functions that publish nothing. */
export const publishesAnnotation = 'outrigger.dev/publishes-interest';

/** With 1,000 names in it, 3 others in 1,000 pass for one of them. */
const bytes = 4096;

export const allOfKind = (kind: string, namespace = '*'): string => `${kind}/${namespace}/*`;
/** All changes of a kind's objects but those of their status. */
export const contentOfKind = (kind: string): string => kind;

/** A Bloom filter of names. One that it has by mistake costs a message, and nothing else. */
export class Interest {
  readonly epoch: string;
  readonly #bits = Buffer.alloc(bytes);

  constructor(epoch: string, base64 = '') {
    this.epoch = epoch;
    this.#bits.write(base64, 'base64');
  }

  /** Nothing if the annotation is missing or damaged. */
  static of(lease: ObjectMeta | undefined): Interest | undefined {
    const [epoch = '', base64 = ''] = lease?.annotations?.[interestAnnotation]?.split(':') ?? [];
    return Buffer.byteLength(base64, 'base64') === bytes ? new Interest(epoch, base64) : undefined;
  }

  get text(): string {
    return `${this.epoch}:${this.#bits.toString('base64')}`;
  }

  add(name: string): void {
    for (const [at, bit] of placesOf(name)) this.#bits[at] = this.#bits.readUInt8(at) | bit;
  }

  has(name: string): boolean {
    return placesOf(name).every(([at, bit]) => this.#bits.readUInt8(at) & bit);
  }

  /** Whether somebody may have read what has changed. */
  covers({ object, change }: Changed): boolean {
    const kind = kindText(object);
    const names = [keyText(object), allOfKind(kind, object.namespace), allOfKind(kind)];
    if (change !== 'status') names.push(contentOfKind(kind));
    return names.some((name) => this.has(name));
  }
}

function placesOf(name: string): [at: number, bit: number][] {
  const digest = hash('sha256', name, 'buffer');
  return [0, 2].map((offset) => {
    const place = digest.readUInt16BE(offset);
    return [(place >> 3) % bytes, 1 << (place & 7)];
  });
}
