// What becomes of an object's target. Nothing here makes a call: `effects.ts` does what is decided.
import { isSameData } from '../data/keys.ts';
import { companionMissing } from '../generated/generate.ts';
import { forceSyncsInStatus } from '../generated/renewal.ts';
import { countKeys } from '../target/fields.ts';
import type { Content } from '../target/kinds.ts';
import {
  bindingOf,
  keep,
  observe,
  readiness,
  reportDrift,
  secondsUntilDue,
  write,
  type Decision,
  type Observed,
  type Sources,
} from './decisions.ts';
import type { Made } from './make.ts';

/** ESO's objects are not watched, so a handover that waits for one looks again. */
const handoverSeconds = 60;

export function decide(observed: Observed): Decision {
  const { object, refresh, last, sources } = observed;
  if (!sources) return beforeReading(observed);
  switch (sources.state) {
    case 'not pushed':
      return beforeReading(observed, sources.inUse);
    case 'read':
      return update(observed, sources.made);
    case 'pushed':
    case 'kept':
      return { ...update(observed, sources.made), after: untilWindowsOpen(observed) };
    case 'withheld':
      return whileWithheld(observed, sources);
    case 'adoptable':
      return { ...write(observed, sources.made, true), adopt: sources.adopt };
    case 'contested': {
      const pending = { reason: 'AwaitingHandover', message: sources.message };
      return { action: 'leave', pending, after: handoverSeconds };
    }
    case 'generated values lost': {
      const { generatedValues, generatedTime } = object.status ?? {};
      const seenForceSyncs = forceSyncsInStatus(object, refresh);
      const status = { ...last, generatedValues, generatedTime, seenForceSyncs };
      return { action: 'leave', status, stalled: sources.fault };
    }
  }
}

function beforeReading(observed: Observed, inUse?: Observed['last']['sources']): Decision {
  return ifImmutable(observed) ?? ifPaused(observed, inUse) ?? observe('sources');
}

function ifImmutable(observed: Observed): Decision | undefined {
  const { object, target } = observed;
  if (!object.spec.target.immutable) return undefined;
  if (!target) return observe('target');
  return target.applied?.immutable && keep(observed, target.applied);
}

/** A target that does not follow its sources is still made again if it was edited or deleted, unless it is an orphan. */
function ifPaused(observed: Observed, inUse: Observed['last']['sources']): Decision | undefined {
  const { object, refresh, last, target, sources } = observed;
  const { creationPolicy } = object.spec.target;
  if (last.syncedResourceVersion === undefined || !refresh.keeps(last.syncedResourceVersion))
    return undefined;
  // The old credential expires whatever the policy says.
  if (observed.hasNewCredential) return observe('kept sources');
  const after = untilWindowsOpen(observed);
  if (creationPolicy === 'None')
    return { action: 'leave', status: last, ready: readiness(observed, last), after };
  // Closed windows let a pushed version through.
  if (refresh.secondsClosed > 0 && !sources) return observe('pushed sources');
  if (!target) return observe('target');
  const intact = intactContent(observed);
  if (intact) return { ...keep(observed, intact, inUse), after };
  return creationPolicy === 'Orphan' ? { ...reportDrift(observed, target), after } : undefined;
}

/** A target that is as it should be, but for a version that is withheld, has no fault. */
function whileWithheld(
  observed: Observed,
  { inUse, fault }: Sources & { state: 'withheld' },
): Decision {
  const { refresh, last, target } = observed;
  if (!target) return observe('target');
  const intact = intactContent(observed);
  if (intact && !refresh.isRequestedSince(last.syncedResourceVersion))
    return keep(observed, intact, inUse);
  return { action: 'leave', status: { ...last, sources: inUse }, stalled: fault };
}

function update(observed: Observed, made: Made): Decision {
  const capped = ifCapped(observed, made);
  if (capped) return capped;
  const isSame = made.status.inputs === observed.last.inputs;
  const decision = isSame
    ? (ifAdopted(observed, made) ?? remake(observed, made))
    : write(observed, made, true);
  if (made.outdated.length === 0) return decision;
  const message =
    `${made.outdated.length} of the target's keys cannot be updated, as each holds a generated value that cannot be read back from the target. ` +
    'For new values, give the annotation force-sync a new value. The old keys stay in the companion Secret.';
  return { ...decision, stalled: { reason: companionMissing, message } };
}

/** To take a target's last keys counts against the cluster's cap on deletions. */
function ifCapped(observed: Observed, { isEmptied, content }: Made): Decision | undefined {
  const { object, last, title, target, deletionCap } = observed;
  if (!isEmptied || !bindingOf(object)) return undefined;
  if (!target) return observe('target');
  // A deletion takes the keys that others have edited or added too.
  const hasToLose = content ? countKeys(target.applied?.data) > 0 : target.isClaimed;
  if (!hasToLose || deletionCap === 'admitted') return undefined;
  if (!deletionCap) return observe('deletion cap');
  const message = `Every source is gone, but ${title} is kept. ${deletionCap.message}`;
  const status = { ...last, deletionTicket: deletionCap.ticket };
  return {
    action: 'leave',
    status,
    stalled: { reason: 'DeletionCapped', message },
    after: deletionCap.after,
  };
}

/** An adopted target's salts and times cannot be made again, so they last one interval. */
function ifAdopted(observed: Observed, made: Made): Decision | undefined {
  const { refresh, last, target } = observed;
  const { adoptedTime } = last;
  if (!adoptedTime) return undefined;
  if (refresh.isDue(adoptedTime)) return write(observed, made, true);
  if (!target) return observe('target');
  const content = intactContent(observed);
  if (!content) return write(observed, made, true);
  const status = { ...made.status, keys: countKeys(content.data), adoptedTime };
  return write(observed, { ...made, content, status }, false);
}

/** With the same inputs as last time, a write is a repair or no change, but for three cases. */
function remake(observed: Observed, made: Made): Decision {
  const { object, refresh, last, target } = observed;
  const { isVolatile, isUnversioned } = made;
  const isOrphan = object.spec.target.creationPolicy === 'Orphan';
  if (![isVolatile, isUnversioned, isOrphan].includes(true) || !bindingOf(object))
    return write(observed, made, false);
  if (!target) return observe('target');
  const writeWhenDue = (since: string, meanwhile: Decision): Decision =>
    refresh.isDue(since)
      ? write(observed, made, true)
      : { ...meanwhile, after: secondsUntilDue(observed, since, made.status) };

  const intact = intactContent(observed);
  if (!intact && isOrphan)
    return writeWhenDue(last.driftTime ?? refresh.time, reportDrift(observed, target));
  if (!intact) return write(observed, made, true);
  if (!isVolatile) return write(observed, made, !isSameAsLast(observed, intact, made));
  const unchanged = write(observed, { ...made, content: intact }, false);
  // Two such outputs cannot be compared, so only time can tell that a value may have changed.
  return isUnversioned ? writeWhenDue(last.refreshTime ?? '', unchanged) : unchanged;
}

/** What the target holds, if nobody has edited or removed any of its keys. */
function intactContent({ object, target, last }: Observed): Content | undefined {
  const surplus = countKeys(target?.applied?.data) - (last.keys ?? NaN);
  // The defaults that the server puts in the items of a list count as ours.
  return surplus === 0 || (surplus > 0 && object.spec.target.manifest)
    ? target?.applied
    : undefined;
}

function isSameAsLast({ last }: Observed, { data }: Content, { content }: Made): boolean {
  const wanted = content?.data ?? new Map<string, Uint8Array>();
  return countKeys(wanted) === last.keys && isSameData(data, new Map([...data, ...wanted]));
}

function untilWindowsOpen({ refresh: { secondsClosed } }: Observed): number | undefined {
  return secondsClosed > 0 && secondsClosed < Infinity ? secondsClosed : undefined;
}
