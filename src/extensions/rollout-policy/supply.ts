// Gives a reader the version of a source that its cluster is to have.
import { createHmac } from 'node:crypto';
import { missing } from '../../shared/messages/key.ts';
import type { Audit } from '../../shared/runtime/reporting/audit.ts';
import type { Supply, Withheld } from '../../shared/kit/context.ts';
import type { History, Reading, SourceRef } from '../../shared/kit/source.ts';
import type { Restraints, Ruling } from './restraints.ts';

export interface SupplyParts {
  digestKey: string;
  restraints: Pick<Restraints, 'rule'>;
  audit: Pick<Audit, 'noteSource'>;
}

export interface Found<V> {
  location: string;
  ref: SourceRef;
  history: History<V>;
  /** What the backend gives now. */
  reading: Reading<V> | undefined;
  had: string | undefined;
  isRemade: boolean;
  stays: boolean;
  signal: AbortSignal;
  recall(revision: string): Promise<Reading<V> | undefined>;
}

const digestMark = '~';

export async function supply<V>(found: Found<V>, parts: SupplyParts): Promise<Supply<V>> {
  const { location, ref, history, reading, had } = found;
  const latest = revisionOf(location, reading, parts.digestKey);
  const versionAt = async (time: number): Promise<string | undefined> =>
    reading?.content ? undefined : history.versionAt?.(ref, time, found.signal);
  const sighting = { location, key: ref.key, track: history.trackOf(ref), latest, had, versionAt };
  const ruling = withWindows(await parts.restraints.rule(sighting, found.isRemade), found);
  const { allowed = latest === missing ? latest : undefined, seenAt } = ruling;
  const isOfStore = (revision: string): boolean =>
    revision !== missing && !revision.startsWith(digestMark);
  const shown = (revision: string): string =>
    isOfStore(revision) ? history.shown(revision) : revision;
  const waiting = allowed === latest ? undefined : { revision: latest, version: shown(latest) };
  const withheld = withheldBy(ruling, ref.key, waiting);

  const given = waiting ? allowed && isOfStore(allowed) && (await found.recall(allowed)) : reading;
  if (waiting && !given) return { withheld, isUnavailable: true };
  const revision = allowed ?? latest;
  parts.audit.noteSource(
    { source: location, from: had && shown(had), to: shown(revision) },
    seenAt,
  );
  const isPushed = isMovedByPush(ruling, had);
  return { withheld, isPushed, ...(given && { value: given.value, revision }) };
}

const isMovedByPush = ({ isPushed, allowed }: Ruling, had = missing): true | undefined =>
  (isPushed === true && allowed !== had) || undefined;

function withWindows(ruling: Ruling, { had, stays }: Found<unknown>): Ruling {
  const waits = stays && had !== undefined && ruling.allowed !== had && !ruling.isPushed;
  return waits ? { allowed: had, restraint: { reason: 'Delayed' } } : ruling;
}

/** A store that keeps no versions gets a keyed digest, which tells of a change and of nothing else. */
function revisionOf(location: string, reading: Reading<unknown> | undefined, key: string): string {
  if (!reading?.content) return reading?.version ?? missing;
  const hmac = createHmac('sha256', key).update(`${location}\n`).update(reading.content);
  return digestMark + hmac.digest('base64url').slice(0, 16);
}

function withheldBy(
  { restraint }: Ruling,
  key: string,
  waiting: Withheld['waiting'],
): Withheld | undefined {
  if (!restraint) return undefined;
  const what = waiting?.revision === missing ? 'Its deletion' : `Version ${waiting?.version ?? ''}`;
  if (restraint.reason === 'Delayed') {
    const cause = restraint.until
      ? `the cluster's propagationDelay, until ${restraint.until}`
      : 'a sync window';
    const message = `${key} has changed. ${what} waits for ${cause}.`;
    return { reason: restraint.reason, until: restraint.until, message, waiting };
  }
  const message = `${key} is held ${restraint.by}.${waiting ? ` ${what} waits.` : ''}`;
  return { reason: restraint.reason, message, waiting };
}
