import * as holds from '../../tools/fleet/rollout/holds.ts';
import { readersIn, type Reader } from '../../tools/fleet/readers.ts';
import { readersOfSource, sourceName, unread } from '../../tools/fleet/rollout/sources.ts';
import { refreshed } from '../../tools/fleet/rollout/spread.ts';
import { hasArrived } from '../../tools/fleet/trace.ts';
import { visible } from '../../tools/generate/source-text.ts';
import { note, withFleet, type Options } from './report.ts';
import { waitFor, type SourceOptions } from './trace.ts';

export interface OrderOptions extends Options {
  reason?: string;
}

export function hold(source: string, options: SourceOptions & OrderOptions): Promise<void> {
  return withFleet(options, async (fleet) => {
    const name = sourceName(source, options.backend);
    const placed = await holds.hold(fleet, name, await fleet.cell.registry.sign(options.reason));
    if (placed.every(({ kept }) => kept.length === 0))
      note(
        `No cluster that answered reads ${source}, so it is held only if that is its whole key, with any prefix.`,
      );
    const lines = placed.map(({ cluster, source, kept }) => {
      const versions = kept
        .flatMap(({ version, revision }) => version ?? revision ?? [])
        .join(', ');
      const rest = versions ? ` at ${versions}` : ', where each object keeps what it has';
      return visible(`${source} is held in ${cluster}${rest}`);
    });
    return { json: { holds: placed }, lines };
  });
}

export function unhold(source: string, options: SourceOptions): Promise<void> {
  return withFleet(options, async (fleet) => {
    const lifted = await holds.unhold(fleet, sourceName(source, options.backend));
    return { json: { lifted }, lines: lifted.map(liftedText) };
  });
}

const liftedText = ({ source, cluster }: holds.HoldIn): string =>
  visible(`${source} is no longer held in ${cluster}`);

export function push(
  source: string,
  options: SourceOptions & OrderOptions & { timeout: number },
): Promise<void> {
  return withFleet(options, async (fleet) => {
    const name = sourceName(source, options.backend);
    const pick = (all: Reader[]): Reader[] => readersOfSource(all, name);
    const [signed, known] = await Promise.all([
      fleet.cell.registry.sign(options.reason),
      readersIn(fleet).then(pick),
    ]);
    if (known.length === 0) throw unread(name);
    const readers = await refreshed(fleet, known, pick, options.timeout);
    const lifted = await holds.push(fleet, readers, signed);
    for (const each of lifted) note(liftedText(each));
    const report = await waitFor(fleet, readers, {
      pick,
      isShown: () => true,
      isDone: (each) => hasArrived(each) && each.state !== 'Held',
      seconds: options.timeout,
    });
    return { ...report, json: { ...report.json, lifted } };
  });
}
