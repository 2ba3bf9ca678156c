// What `decide` is given, what it can answer, and what each answer says in status.
import type { Outcome } from '../../../shared/index.ts';
import type { Secret } from '../../../shared/kinds.ts';
import type { SourceInUse, SyncKind, SyncObject, SyncStatus } from '../kinds/sync.ts';
import { countKeys } from '../target/fields.ts';
import type { Content } from '../target/kinds.ts';
import type { Made } from './make.ts';
import type { Refresh } from './refresh.ts';

type Report = Omit<Outcome<SyncKind>, 'children' | 'patches'>;
type Explanation = NonNullable<Report['ready']>;

/** The last three fields cost calls, so each is absent until a decision asks for it. */
export interface Observed {
  object: SyncObject;
  refresh: Refresh;
  /** What the last sync said, if it was of this target. */
  last: SyncStatus;
  /** Such as `Secret db`. */
  title: string;
  /** A credential has been issued that the target lacks. */
  hasNewCredential?: boolean;
  target?: TargetState;
  sources?: Sources;
  deletionCap?: 'admitted' | { ticket: number; message: string; after: number };
}

export interface TargetState {
  exists: boolean;
  /** It names the object as its owner, or need not. */
  isClaimed: boolean;
  /** What of it is still as the object applied it. */
  applied?: Content;
}

/** What came of reading the sources. `inUse` is the last sync's list, with what is withheld now. */
export type Sources =
  | { state: 'read' | 'pushed' | 'kept'; made: Made }
  | { state: 'not pushed'; inUse: SourceInUse[] | undefined }
  | { state: 'withheld'; inUse: SourceInUse[]; fault: Explanation }
  | { state: 'generated values lost'; fault: Explanation }
  | { state: 'adoptable'; made: Made; adopt: Report['adopt'] }
  | { state: 'contested'; message: string };

export type Observation = 'target' | 'sources' | 'pushed sources' | 'kept sources' | 'deletion cap';

export type Decision = Report &
  (
    | { action: 'observe'; what: Observation }
    // With no content, the target is deleted.
    | { action: 'write'; content: Content | undefined; companion: Secret | undefined }
    // What the target holds is applied again, so that it stays the object's.
    | { action: 'keep'; content: Content }
    | { action: 'leave' }
  );

const mostSkippedShown = 10;
const nothingWithheld = { reason: 'Synced', message: '' };

export const observe = (what: Observation): Decision => ({ action: 'observe', what });

export function bindingOf({ spec: { target }, metadata }: SyncObject): SyncStatus['binding'] {
  return target.creationPolicy === 'None'
    ? undefined
    : { name: target.name ?? metadata.name, ...target.manifest };
}

/** Whether the last sync was of the target that the spec names now. */
export function isBound(object: SyncObject): boolean {
  const [last, wanted] = [object.status?.binding, bindingOf(object)];
  return (['name', 'apiVersion', 'kind'] as const).every((each) => last?.[each] === wanted?.[each]);
}

/** Only a write of something new moves `refreshTime`. */
export function write(
  observed: Observed,
  { content, companion, status }: Made,
  isNew: boolean,
): Decision {
  const { object, refresh, last, title } = observed;
  const refreshTime = isNew ? refresh.time : last.refreshTime;
  const deleted = { reason: 'Deleted', message: `No source is left, so there is no ${title}.` };
  return {
    ...{ action: 'write', content, companion },
    status: {
      ...status,
      binding: bindingOf(object),
      syncedResourceVersion: refresh.version,
      refreshTime,
    },
    ready: content ? readiness(observed, status) : deleted,
    after: secondsUntilDue(observed, status.adoptedTime, status),
  };
}

export function keep(
  observed: Observed,
  content: Content,
  sources = observed.last.sources,
): Decision {
  const binding = bindingOf(observed.object);
  const status = {
    ...observed.last,
    sources,
    binding,
    keys: countKeys(content.data),
    driftTime: undefined,
  };
  return { action: 'keep', content, status, ready: readiness(observed, status) };
}

export function reportDrift({ last, refresh, title }: Observed, { exists }: TargetState): Decision {
  const fix = refresh.followsEdits
    ? 'To repair it now, add or change any label of this object.'
    : 'This object does not refresh. To repair the target, change refreshPolicy or refreshInterval.';
  const message = `${title} was ${exists ? 'edited' : 'deleted'}. With creationPolicy Orphan, it is not repaired until the next refresh. ${fix}`;
  const status = { ...last, driftTime: last.driftTime ?? refresh.time };
  return exists
    ? { action: 'leave', status, ready: { reason: 'Drifted', message } }
    : { action: 'leave', status, stalled: { reason: 'TargetMissing', message } };
}

/** Until an interval has passed since a time, or the generated values are to be renewed. */
export function secondsUntilDue(
  { object, refresh }: Observed,
  since: string | undefined,
  { generatedTime }: SyncStatus,
): number | undefined {
  const all = [refresh.secondsUntilDue(since), refresh.secondsUntilRenewal(generatedTime)];
  const least = Math.min(...all.filter((seconds) => seconds !== undefined));
  return least === Infinity || object.spec.target.immutable ? undefined : least;
}

/** It follows from the spec and the status alone, so that a reconcile that only keeps writes nothing. */
export function readiness(
  { object, refresh, title }: Observed,
  { missing = [], warnings = [], sources = [] }: SyncStatus,
): Explanation {
  if (!bindingOf(object)) {
    const message = 'The sources were read. With creationPolicy None, nothing is written.';
    return { reason: 'Synced', message };
  }
  const whyPaused = object.spec.target.immutable ? 'it is immutable' : refresh.whyPaused;
  const all = sources.flatMap(({ withheld }) => withheld ?? []);
  const withheld = all.find(({ reason }) => reason === 'Held') ?? all[0] ?? nothingWithheld;
  const skipped = missing.slice(0, mostSkippedShown).map(({ entry }) => entry);
  const sentences = [
    all.some(({ waiting }) => waiting) ? `${title} keeps what it has.` : `${title} is synced.`,
    withheld.message,
    whyPaused && `A new value in the store does not update it, because ${whyPaused}.`,
    skipped.length > 0 && `Skipped: ${skipped.join(', ')}.`,
    warnings[0],
  ];
  return { reason: withheld.reason, message: sentences.filter(Boolean).join(' ') };
}
