// Finds generated values in a target: one that is adopted, or whose companion is gone.
import { isDeepStrictEqual } from 'node:util';
import { TerminalError } from '../../../shared/index.ts';
import type { Data } from '../data/keys.ts';
import type { SyncInputs } from '../sync/inputs.ts';
import type { Content } from '../target/kinds.ts';
import type { Batch } from './companion.ts';
import { fieldsOf, frozenField } from './frozen.ts';
import { forceSyncsInStatus, newBatch } from './renewal.ts';
import { GeneratedValues, type Value } from './values.ts';

/** Renders the target with some values. */
export type Render = (values: GeneratedValues) => Promise<Content>;

export type ValuesIn = (target: Content) => Promise<Value[] | undefined>;

interface Guess {
  bytes: Uint8Array;
  /** Where it was found. */
  field: string;
  /** The text on one side of it is as the template has it, though that on the other has changed. */
  isAnchored?: boolean;
}

/** A shorter value could have the right neighbours by chance. */
const shortestAnchored = 8;

/** For an object whose companion is gone: a batch of the values that its own target holds. */
export async function recoveredBatch(
  { object, refresh, target }: SyncInputs,
  valuesIn: ValuesIn,
): Promise<Batch | undefined> {
  const {
    generatedValues,
    generatedTime: time = refresh.time,
    syncedResourceVersion: version = refresh.version,
  } = object.status ?? {};
  // What stands where a generated value is to go for the first time is something else.
  const content = generatedValues === 0 ? undefined : await target.own();
  const values = content && (await valuesIn(content));
  const forceSyncs = forceSyncsInStatus(object, refresh);
  return values && { ...newBatch(refresh), values, time, version, forceSyncs };
}

/**
 * The values that a target was made with. A render with new values shows where each of them stands,
 * and a second confirms what was found there. A field with any other value in it is frozen as it is.
 * Nothing, if the target has no field that holds a generated value.
 */
export async function recover(
  target: Content,
  render: Render,
  haveSourcesMoved: boolean,
): Promise<Value[] | undefined> {
  const live = fieldsOf(target);
  const trial = async (recovered?: Data): Promise<{ values: Value[]; fields: Data }> => {
    const values = new GeneratedValues([], { recovered });
    return { fields: fieldsOf(await render(values)), values: values.used };
  };
  const bytesOf = (guesses: [string, Guess][]): Data =>
    new Map(guesses.map(([name, { bytes }]) => [name, bytes]));

  const first = await trial();
  const guesses = guessesAt(first.values, first.fields, live);
  const second = await trial(bytesOf(guesses)).catch((error: unknown) => {
    // What stood in a value's place may be nothing that the template can work with.
    if (error instanceof TerminalError) return first;
    throw error;
  });
  const confirmed = guesses.filter(
    ([, { field, isAnchored }]) =>
      (isAnchored && second !== first) || isSame(second.fields.get(field), live.get(field)),
  );
  if (confirmed.length === first.values.length)
    return confirmed.length > 0 ? second.values : undefined;

  // Whatever differs between two more renders depends on a value that is still unknown.
  const [last, other] = [await trial(bytesOf(confirmed)), await trial(bytesOf(confirmed))];
  const unknown = last.values.filter(({ name }) => !confirmed.some(([known]) => known === name));
  const frozen = [...last.fields].flatMap(([field, rendered]) => {
    const bytes = live.get(field);
    if (!bytes || isSame(rendered, other.fields.get(field))) return [];
    // A value that shows in the field would have been found, had the text around it been the same.
    const shows = unknown.some((value) => Buffer.from(rendered).includes(Buffer.from(value.bytes)));
    return { field, bytes, rendered: shows || haveSourcesMoved ? undefined : rendered };
  });
  if (frozen.length === 0) return confirmed.length > 0 ? last.values : undefined;
  const values = last.values.map((value): Value =>
    unknown.includes(value) ? { ...value, isStandIn: true } : value,
  );
  return [...values, ...frozen.map(frozenField)];
}

function guessesAt(values: readonly Value[], made: Data, live: Data): [string, Guess][] {
  const changed = [...made].flatMap(([field, bytes]) => {
    const old = live.get(field);
    return old && !isSame(old, bytes) ? { field, fresh: Buffer.from(bytes), old } : [];
  });
  const guess = (value: Buffer): Guess | undefined => {
    const found = changed.flatMap(({ field, fresh, old }) => {
      const place = placeIn(Buffer.from(old), fresh, value);
      return place ? { ...place, field, isWhole: fresh.equals(value) } : [];
    });
    return (
      found.find(({ isWhole }) => isWhole) ??
      found.find(({ isAnchored }) => !isAnchored) ??
      found[0]
    );
  };
  return values.flatMap(({ name, bytes }): [string, Guess][] => {
    const found = guess(Buffer.from(bytes));
    return found ? [[name, found]] : [];
  });
}

/** What stands in `old` where `value` stands in `fresh`. */
function placeIn(old: Buffer, fresh: Buffer, value: Buffer): Omit<Guess, 'field'> | undefined {
  const start = fresh.indexOf(value);
  if (start < 0) return undefined;
  const [before, after] = [fresh.subarray(0, start), fresh.subarray(start + value.length)];
  const end = old.length - after.length;
  const starts = before.equals(old.subarray(0, start));
  const ends = after.equals(old.subarray(Math.max(end, 0)));
  if (starts && ends) return start < end ? { bytes: old.subarray(start, end) } : undefined;

  const from = ends ? end - value.length : start;
  const neighbours = [old[from - 1], old[from + value.length]];
  const isFramed = isDeepStrictEqual(neighbours, [before.at(-1), after[0]]);
  const bytes = old.subarray(Math.max(from, 0), from + value.length);
  const isAnchored =
    (starts || ends) && isFramed && bytes.length === Math.max(value.length, shortestAnchored);
  return isAnchored || old.length === fresh.length ? { bytes, isAnchored } : undefined;
}

const isSame = (a: Uint8Array | undefined, b: Uint8Array | undefined): boolean =>
  a !== undefined && b !== undefined && Buffer.compare(a, b) === 0;
