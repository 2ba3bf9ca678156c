// Renders a target with the generated values that it is to have: kept, recovered, renewed or new.
import { randomUUID } from 'node:crypto';
import { TerminalError } from '../../../shared/index.ts';
import { isSameData } from '../data/keys.ts';
import type { Composed } from '../sync/compose.ts';
import type { SyncInputs } from '../sync/inputs.ts';
import type { Content } from '../target/kinds.ts';
import { batchIn, companionName, liveCompanion, type Batch } from './companion.ts';
import { namesGenerator } from './entries.ts';
import { fieldsOf, isFrozen, withFrozenFields } from './frozen.ts';
import { expectsCompanion, hasGenerated } from './mark.ts';
import { movesAmong } from './moves.ts';
import { recover, recoveredBatch, type Render, type ValuesIn } from './recovery.ts';
import { forceSyncsInStatus, newBatch, renewedIfAsked } from './renewal.ts';
import { GeneratedValues, type Moves, type Value } from './values.ts';

export const companionMissing = 'CompanionMissing';

/** Values that the spec no longer asks for are kept up to this size, the latest first. */
const unusedBytes = 256 * 1024;
const bytesPerRecord = 200;

interface GenerateInputs extends SyncInputs {
  render: (values: GeneratedValues) => Promise<Composed>;
  /** What a target that is being adopted holds. Its values go before those of the companion. */
  adopted?: Content;
  /** A source has another version than the target was made with, as far as status tells. */
  haveSourcesMoved: boolean;
}

export interface Generated {
  rendered: Composed;
  /** What the companion is to hold. Absent if there is to be none. */
  batch?: Batch;
  /** The frozen fields that ought to change. */
  outdated: string[];
  frozenCount: number;
}

export async function generate(inputs: GenerateInputs): Promise<Generated> {
  const { object, refresh, ctx } = inputs;
  const keepsNothing = object.spec.target.creationPolicy === 'None';
  // Most objects generate nothing, and are spared a look for a companion.
  const mayBePlain = keepsNothing || !(expectsCompanion(object) || namesGenerator(object.spec));
  const trial = mayBePlain ? await renderWith(newBatch(refresh), inputs) : undefined;
  if (trial && (keepsNothing || !trial.batch))
    return { rendered: trial.rendered, outdated: [], frozenCount: 0 };
  const valuesIn: ValuesIn = (target) =>
    recover(
      target,
      async (values) => (await inputs.render(values)).content,
      inputs.haveSourcesMoved,
    );
  const stored = batchIn(await liveCompanion(object, ctx));
  if (inputs.adopted)
    return renderWith(await adoptedBatch(stored, inputs.adopted, inputs, valuesIn), inputs);
  const batch = stored ?? (await recoveredBatch(inputs, valuesIn));
  if (batch) return renderWith(renewedIfAsked(batch, object, refresh), inputs);
  return unlessLost(trial ?? (await renderWith(newBatch(refresh), inputs)), inputs);
}

/** Refuses new values for an object that had some. */
function unlessLost(generated: Generated, { object, refresh }: GenerateInputs): Generated {
  const isLost = hasGenerated(object) && (generated.batch ?? namesGenerator(object.spec));
  if (!isLost || refresh.isForcedSince(forceSyncsInStatus(object, refresh))) return generated;
  throw new TerminalError(
    companionMissing,
    `This object has generated values, and neither Secret ${companionName(object)} nor the target holds them. ` +
      'Restore one of the two, without its ownerReferences. For new values, give the annotation force-sync a new value.',
  );
}

async function renderWith(batch: Batch, { render }: GenerateInputs): Promise<Generated> {
  let values = new GeneratedValues(batch.values);
  let rendered = await render(values);
  // An edit has moved a value, if one is left over while another was missed.
  const displaced = values.left.filter((value) => !value.isUnused && !isFrozen(value));
  if (values.missed.size > 0 && displaced.length > 0) {
    values = new GeneratedValues(batch.values, { moves: movesAmong(values.missed, displaced) });
    rendered = await render(values);
  }
  const { content, used, outdated } = withFrozenFields(rendered.content, batch.values);
  await refuseStandIns(
    values.used,
    content,
    async (others) => withFrozenFields((await render(others)).content, used).content,
  );
  const left = values.left.filter(({ name }) => !used.some((each) => each.name === name));
  const all = [...values.used, ...used, ...asUnused(left)];
  const id = values.missed.size > 0 ? randomUUID() : batch.id;
  return {
    rendered: { ...rendered, content },
    batch: all.length + batch.previous.size > 0 ? { ...batch, values: all, id } : undefined,
    outdated,
    frozenCount: used.length,
  };
}

/** A stand-in must reach no field but a frozen one, as it is not the value that is in use. */
async function refuseStandIns(
  used: readonly Value[],
  content: Content,
  render: Render,
): Promise<void> {
  if (!used.some(({ isStandIn }) => isStandIn)) return;
  const moves: Moves = (_, number) => (used[number]?.isStandIn ? undefined : used[number]);
  const withOthers = await render(new GeneratedValues([], { moves }));
  if (isSameData(fieldsOf(content), fieldsOf(withOthers))) return;
  throw new TerminalError(
    companionMissing,
    'The spec now needs a generated value that could not be read back from the target. ' +
      'Undo that change. For new values, give the annotation force-sync a new value.',
  );
}

function asUnused(values: readonly Value[]): Value[] {
  let size = 0;
  return values
    .filter(({ bytes }) => (size += bytes.length + bytesPerRecord) <= unusedBytes)
    .map((value) => ({ ...value, isUnused: true }));
}

async function adoptedBatch(
  stored: Batch | undefined,
  target: Content,
  inputs: GenerateInputs,
  valuesIn: ValuesIn,
): Promise<Batch> {
  const fresh = newBatch(inputs.refresh);
  if (stored && (await isMadeWith(stored, target, inputs)))
    return renewedIfAsked(stored, inputs.object, inputs.refresh);
  const values = await valuesIn(target);
  if (!values) return stored ?? fresh;
  return {
    ...fresh,
    values,
    previous: new Map(stored?.values.map(({ name, bytes }) => [name, bytes])),
  };
}

async function isMadeWith(batch: Batch, target: Content, inputs: GenerateInputs): Promise<boolean> {
  const fields = Array.from(fieldsOf(target).values(), (bytes) => Buffer.from(bytes));
  const isThere = ({ bytes, isUnused }: Value): boolean =>
    isUnused ?? fields.some((field) => field.includes(Buffer.from(bytes)));
  if (batch.values.every(isThere)) return true;
  const { data } = (await renderWith(batch, inputs)).rendered.content;
  return isSameData(new Map([...target.data, ...data]), target.data);
}
