// The write side of a store. Who may overwrite what is decided above it, from the tags.
import * as z from 'zod';
import { RetryableError, TerminalError } from '../shared/index.ts';

type Tags = Record<string, string>;

/**
 * What a key can hold: any `bytes`, UTF-8 `text`, a JSON `object` that the store respells, or the
 * `data` of a Secret, which is a JSON object of base64.
 */
export type Format = 'bytes' | 'text' | 'object' | 'data';

/** What the pushed Secret has besides its data. */
export interface SourceMetadata {
  type?: string;
  labels?: Tags;
  annotations?: Tags;
}

/** `settings` is the `spec` of an entry's `metadata`. Makes no call, and throws if the key may not be written. */
export type Writer = (key: string, settings: unknown, source: SourceMetadata) => Destination;

export interface Destination {
  /** As `Store.locate` gives it. */
  location: string;
  format: Format;
  /** A whole Secret goes as JSON with its values in base64. */
  encodesWhole?: boolean;
  mostTags?: number;
  /** External Secrets Operator keeps its mark among the labels, and not the tags. */
  isLabelledByEso?: boolean;
  /** What the settings ask for. */
  tags?: Tags;
  labels?: Tags;
  inspect(signal: AbortSignal): Promise<RemoteKey>;
}

/** A key as it was at one moment. A write throws `lostRace` if the store can tell that it has changed since. */
export interface RemoteKey {
  /** A `deleted` key can be restored, and still has its tags. */
  state: 'absent' | 'present' | 'deleted';
  value?: Uint8Array;
  /** As `Store.read` gives it. */
  version?: string;
  /** Tags, annotations or custom metadata. */
  tags: Tags;
  labels?: Tags;
  /** A setting that the entry lacks, without which External Secrets Operator would change the key's form. */
  settingForEso?: string;
  write(change: Change): Promise<Written>;
  remove(): Promise<void>;
}

/** Null removes one. */
export type TagChanges = Record<string, string | null>;

export interface Change {
  /** Absent if only tags or labels change. */
  value?: Uint8Array;
  /** Makes the same edit to another value. Set if others may be writing other properties of the key. */
  redo?: (value: Uint8Array | undefined) => Uint8Array;
  tags: TagChanges;
  labels: TagChanges;
}

export interface Written {
  version?: string;
}

export const lostRace = (location: string): Error =>
  new RetryableError('Contended', `Another writer keeps changing ${location}.`);

export const isLostRace = (error: unknown): boolean =>
  error instanceof RetryableError && error.reason === 'Contended';

export function changedTags(tags: Tags = {}, changes: TagChanges = {}): Tags {
  const all = Object.entries({ ...tags, ...changes });
  return Object.fromEntries(all.flatMap(([name, text]) => (text === null ? [] : [[name, text]])));
}

export const removedTags = (changes: TagChanges): string[] =>
  Object.keys(changes).filter((name) => changes[name] === null);

export const hasChanges = (changes: TagChanges): boolean => Object.keys(changes).length > 0;

export const textIn = (value: Uint8Array | undefined): string =>
  Buffer.from(value ?? []).toString();

export function settingsIn<Shape extends z.ZodRawShape>(
  settings: unknown,
  store: string,
  shape: Shape,
): Partial<z.infer<z.ZodObject<Shape>>> {
  const { error } = z
    .strictObject(shape)
    .partial()
    .safeParse(settings ?? {});
  if (!error) return settings ?? {};
  const faults = error.issues.map(({ path, message }) => [...path, message].join(': ')).join('; ');
  const known = Object.keys(shape).join(', ') || 'none';
  throw new TerminalError(
    'InvalidMetadata',
    `metadata.spec is not valid for ${store}: ${faults}. The fields there: ${known}.`,
  );
}

interface Numbered {
  put(value: Uint8Array): Promise<number>;
  get(number: number): Promise<Uint8Array | undefined>;
}

/**
 * For a store that numbers its versions and has no compare-and-set. A gap in the numbers shows that a
 * version was overwritten unseen, so the edit is made again on top of that one. Returns the last number.
 */
export async function putKeepingOthers(
  versions: Numbered,
  seen: number,
  value: Uint8Array,
  redo: Change['redo'],
): Promise<number> {
  const number = await versions.put(value);
  if (!redo || number <= seen + 1) return number;
  const merged = redo(await versions.get(number - 1));
  if (Buffer.compare(merged, value) === 0) return number;
  return putKeepingOthers(versions, number, merged, redo);
}
