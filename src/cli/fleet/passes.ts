// The commands that start and stop the controllers' work.
import { keyText } from '../../shared/messages/key.ts';
import { suspensionOf } from '../../shared/runtime/suspensions.ts';
import type { Fleet } from '../../tools/fleet/fleet.ts';
import { keyIn, objectCalled, type Named } from '../../tools/fleet/kinds.ts';
import { requestPass } from '../../tools/fleet/requests.ts';
import { InputError } from '../../tools/generate/errors.ts';
import { visible } from '../../tools/generate/source-text.ts';
import { placeColumns } from './get.ts';
import type { OrderOptions } from './holds.ts';
import { note, withFleet, type Options, type Report } from './report.ts';
import { span, table } from './table.ts';
import * as suspensions from '../../tools/fleet/suspensions.ts';

export function reconcile(typed: string, options: Options & { timeout: number }): Promise<void> {
  return withFleet(options, async (fleet) => {
    await fleet.aimAtCurrent();
    const named = await objectCalled(fleet, typed);
    const signal = AbortSignal.timeout(options.timeout * 1000);
    note(`Waiting for a pass in ${fleet.entries.map(({ name }) => name).join(', ')}`);
    const passes = await fleet.each(async (entry) => {
      const object = keyIn(named, await fleet.namespaceIn(entry));
      const answer = await requestPass(fleet.cell, entry, object, signal);
      if (!answer)
        throw new InputError(`No answer after ${span(options.timeout)}. Run: outrigger doctor`);
      const { state, reason, message } = answer;
      return [{ cluster: entry.name, ...object, isReady: state === 'ready', reason, message }];
    });
    const lines = table(passes, {
      ...placeColumns,
      RESULT: ({ reason, isReady }) => ({ text: reason, tone: isReady ? 'green' : 'red' }),
      MESSAGE: ({ message }) => message,
    });
    return {
      json: { passes },
      lines: passes.length > 0 ? lines : [],
      isWell: passes.every(({ isReady }) => isReady),
    };
  });
}

export function resync(options: Options): Promise<void> {
  return withFleet(options, async (fleet) => {
    const clusters = await fleet.each(async (entry) => {
      if (suspensionOf(entry.orders)) throw new InputError('It is suspended.');
      await fleet.cell.resync(entry);
      return [entry.name];
    });
    return { json: { clusters }, lines: clusters.map((name) => `${name} is resyncing`) };
  });
}

export function suspend(typed: string | undefined, options: OrderOptions): Promise<void> {
  return withFleet(options, async (fleet) => {
    const named = await subjectOf(fleet, typed);
    const signed = await fleet.cell.registry.sign(options.reason);
    return reportOf(
      await suspensions.suspend(fleet, named, signed),
      'is suspended',
      'was suspended already',
    );
  });
}

export function resume(typed: string | undefined, options: Options): Promise<void> {
  return withFleet(options, async (fleet) =>
    reportOf(
      await suspensions.resume(fleet, await subjectOf(fleet, typed)),
      'is resumed',
      'was not suspended',
    ),
  );
}

async function subjectOf(fleet: Fleet, typed: string | undefined): Promise<Named | undefined> {
  if (typed === undefined) {
    if (fleet.isAimed && !fleet.options.namespace) return undefined;
    throw new InputError('Give KIND/NAME or, for a whole cluster, --cluster and no namespace.');
  }
  await fleet.aimAtCurrent();
  return objectCalled(fleet, typed);
}

function reportOf(switches: suspensions.Switch[], done: string, undone: string): Report {
  const lines = switches.map(({ cluster, object, changed }) =>
    visible(`${object ? `${keyText(object)} in ` : ''}${cluster} ${changed ? done : undone}`),
  );
  return { json: { switches }, lines };
}
