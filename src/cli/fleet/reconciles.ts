// The commands that start and stop the controllers' work.
import { keyText } from '../../shared/messages/key.ts';
import { suspensionOf } from '../../shared/runtime/suspensions.ts';
import type { Fleet } from '../../tools/fleet/fleet.ts';
import { keyIn, objectCalled, type Named } from '../../tools/fleet/kinds.ts';
import { requestReconcile } from '../../tools/fleet/requests.ts';
import { InputError, visible } from '../../tools/generate/errors.ts';
import { placeColumns } from './get.ts';
import { note, type Options, type Report } from './report.ts';
import { span, listing } from './table.ts';
import * as suspensions from '../../tools/fleet/suspensions.ts';

export async function reconcile(fleet: Fleet, typed: string, options: Options): Promise<Report> {
  await fleet.aimAtCurrent();
  const named = await objectCalled(fleet, typed);
  const signal = AbortSignal.timeout(options.timeout * 1000);
  note(`Waiting for a reconcile in ${fleet.entries.map(({ name }) => name).join(', ')}`);
  const results = await fleet.each(async (entry) => {
    const object = keyIn(named, await fleet.namespaceIn(entry));
    const answer = await requestReconcile(entry, object, signal);
    if (!answer)
      throw new InputError(`No answer after ${span(options.timeout)}. Run: outrigger doctor`);
    const { state, reason, message } = answer;
    return [{ cluster: entry.name, ...object, isReady: state === 'ready', reason, message }];
  });
  const lines = listing(results, {
    ...placeColumns,
    RESULT: ({ reason, isReady }) => ({ text: reason, tone: isReady ? 'green' : 'red' }),
    MESSAGE: ({ message }) => message,
  });
  return {
    json: { passes: results },
    lines,
    isWell: results.every(({ isReady }) => isReady),
  };
}

export async function resync(fleet: Fleet): Promise<Report> {
  const clusters = await fleet.each(async (entry) => {
    if (suspensionOf(entry.orders)) throw new InputError('It is suspended.');
    await entry.resync();
    return [entry.name];
  });
  return { json: { clusters }, lines: clusters.map((name) => `${name} is resyncing`) };
}

export async function suspend(fleet: Fleet, typed: string | undefined): Promise<Report> {
  const named = await subjectOf(fleet, typed);
  const signed = await fleet.sign();
  const switches = await suspensions.suspend(fleet, named, signed);
  return reportOf(switches, 'is suspended', 'was suspended already');
}

export async function resume(fleet: Fleet, typed: string | undefined): Promise<Report> {
  const switches = await suspensions.resume(fleet, await subjectOf(fleet, typed));
  return reportOf(switches, 'is resumed', 'was not suspended');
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
