// The commands that override the rollout policy.
import type { Fleet } from '../../tools/fleet/fleet.ts';
import * as holds from '../../tools/fleet/rollout/holds.ts';
import { readersIn, type Reader } from '../../tools/fleet/readers.ts';
import {
  allowDeletions,
  waitingDeletions,
  type Waiting,
} from '../../tools/fleet/rollout/deletions.ts';
import * as pushes from '../../tools/fleet/rollout/push.ts';
import { readersOfSource, sourceName, unread } from '../../tools/fleet/rollout/sources.ts';
import { refreshed } from '../../tools/fleet/rollout/spread.ts';
import { isStopped } from '../../tools/fleet/status.ts';
import { hasArrived, traceOf } from '../../tools/fleet/trace.ts';
import { InputError, visible } from '../../tools/generate/errors.ts';
import { placeColumns } from './get.ts';
import { askingOf, note, type Options, type Report, counted } from './report.ts';
import { age, listing } from './table.ts';
import { waitFor } from './wait.ts';

export async function hold(fleet: Fleet, source: string, options: Options): Promise<Report> {
  const name = sourceName(source, options.backend);
  const placed = await holds.hold(fleet, name, await fleet.sign());
  if (placed.every(({ kept }) => kept.length === 0))
    note(
      `No cluster that answered reads ${source}, so the hold works only if that is the whole key, including any prefix that a backend adds.`,
    );
  const lines = placed.map(({ cluster, source, kept, rejected }) => {
    const versions = kept.flatMap(({ version, revision }) => version ?? revision ?? []).join(', ');
    const rest = versions ? ` at ${versions}` : ', where each object keeps what it has';
    return visible(
      `${source} ${rejected ? 'stays rolled back and' : 'is'} held in ${cluster}${rest}`,
    );
  });
  return { json: { holds: placed }, lines };
}

export async function unhold(fleet: Fleet, source: string, options: Options): Promise<Report> {
  const [name, signed] = [sourceName(source, options.backend), await fleet.sign()];
  const lifted = await holds.unhold(askingOf(fleet, options), name, signed, options.force ?? false);
  return { json: { lifted }, lines: lifted.map(liftedText) };
}

const liftedText = ({ source, cluster }: holds.HoldIn): string =>
  visible(`${source} is no longer held in ${cluster}`);

export async function push(fleet: Fleet, source: string, options: Options): Promise<Report> {
  const name = sourceName(source, options.backend);
  const pick = (all: Reader[]): Reader[] => readersOfSource(all, name);
  const [signed, everyone] = await Promise.all([fleet.sign(), readersIn(fleet)]);
  const known = pick(everyone);
  if (known.length === 0) throw unread(everyone, name);
  const readers = await refreshed(fleet, known, pick, { seconds: options.timeout });
  const lifted = await pushes.push(
    askingOf(fleet, options),
    readers,
    signed,
    options.force ?? false,
  );
  for (const each of lifted) note(liftedText(each));
  const versionsOf = (all: Reader[]): string => all.map(({ source }) => source.revision).join();
  // The look at the store may itself have delivered the version.
  if (traceOf(readers).every(hasArrived) && versionsOf(known) === versionsOf(readers))
    note('Every reader had the latest version already. SINCE shows when each one got it.');
  const report = await waitFor(fleet, readers, {
    pick,
    isShown: () => true,
    isDone: (each) => hasArrived(each) && each.state !== 'Held',
    seconds: options.timeout,
  });
  return { ...report, json: { ...report.json, lifted } };
}

const deletionLines = (waiting: Waiting[]): string[] =>
  listing(waiting, {
    ...placeColumns,
    TARGET: ({ target, namespaces }) =>
      target ?? (namespaces && `in ${counted(namespaces.length, 'namespace')}`),
    SINCE: ({ since }) => age(since),
    SOURCES: ({ sources }) => sources.join(','),
  });

export async function listDeletions(fleet: Fleet): Promise<Report> {
  const [waiting, stopped] = await Promise.all([
    waitingDeletions(fleet),
    fleet.each(async (entry) => ((await isStopped(entry)) ? [entry.name] : [])),
  ]);
  for (const name of stopped)
    note(`Deletions have stopped in ${name}, until: outrigger deletions allow --cluster ${name}`);
  if (waiting.length === 0) note('No deletion waits.');
  return {
    json: { stopped, waiting },
    lines: deletionLines(waiting),
    isWell: stopped.length + waiting.length === 0,
  };
}

export async function allowAll(fleet: Fleet, options: Options): Promise<Report> {
  if (fleet.isAimed === Boolean(options.all))
    throw new InputError('Give either --cluster, or --all for every cluster.');
  const allowed = await allowDeletions(fleet, await fleet.sign());
  note(`Allowed ${counted(allowed.length, 'deletion')}. The count is reset.`);
  return { json: { allowed }, lines: deletionLines(allowed) };
}
