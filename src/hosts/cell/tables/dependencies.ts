// The dependency index, its timers and its version checks, as rows of the ledger.
import * as z from 'zod';
import { Namespaces } from '../../../shared/messages/cluster-message.ts';
import {
  Check,
  dependencyId,
  keyId,
  RecordedDependency,
  Timer,
  type Dependency,
  type ReconcileKey,
  type Round,
} from '../../../shared/runtime/dependencies/records.ts';
import type { CheckStore, DependencyIndex, TimerStore } from '../../../shared/runtime/ports.ts';
import { digest } from '../../../shared/util/digest.ts';
import { lastEventKey, type Rows } from './rows.ts';
import { loadState, pageOfStates, stateKey, stateRow } from './states.ts';
import { queryAll, type Expectation, type Row, type RowKey } from './table.ts';

const MaybeTime = z.number().optional();

// The stored format calls a reconcile key `reader`.
const stored = ({ key, ...rest }: RecordedDependency | Timer): object => ({
  ...rest,
  reader: key,
});
const dependencyIn = (row: Row): RecordedDependency =>
  RecordedDependency.parse({ ...row, key: row.reader });
const timerIn = (row: Row): Timer => Timer.parse({ ...row, key: row.reader });

/** `basis` stands for the settings and the code. `prepare` runs before each rebuild. */
export function dependencyIndex(
  rows: Rows,
  basis: () => string,
  prepare?: () => Promise<void>,
): DependencyIndex {
  const { table, clock, pk, row } = rows;
  const keyOf = (key: ReconcileKey, { topic, variant }: Dependency): RowKey => ({
    pk: pk('edges', topic),
    sk: `${keyId(key)}#${variant}`,
  });
  const rowOf = (each: RecordedDependency): Row => row(keyOf(each.key, each), stored(each));
  const about = (sk: 'basis' | 'built' | 'namespaces'): RowKey => ({ pk: pk('cluster'), sk });

  return {
    load: (key) => loadState(rows, key),
    states: (...query) => pageOfStates(rows, ...query),
    record(key, state, changed, dropped) {
      const puts = changed.map(rowOf);
      const deletes = dropped.map((dependency) => keyOf(key, dependency));
      if (state) puts.push(stateRow(rows, key, state));
      else deletes.push(stateKey(rows, key));
      return table.write(puts, deletes);
    },
    put: (dependencies) => table.write(dependencies.map(rowOf)),
    async page(topic, page) {
      const { rows: found, cursor } = await table.query(pk('edges', topic), page);
      return { items: found.map(dependencyIn), cursor };
    },
    all: async (topic) => (await queryAll(table, pk('edges', topic))).map(dependencyIn),
    lastEventAt: async (topic) => MaybeTime.parse((await table.get(lastEventKey(topic)))?.at),

    async ensureBuilt(rebuild) {
      const wanted = { ...about('basis'), v: 1, basis: basis() };
      const found = await table.get(about('basis'));
      if (found?.basis === wanted.basis && found.state === 'built') return;
      // Were the ledger lost again during the rebuild, this row would go with it and stay gone.
      await table.write([{ ...wanted, state: 'pending' }]);
      await table.putIf({ ...about('built'), v: 1, at: clock.now() }, 'absent');
      await prepare?.();
      await rebuild();
      await table.putIf({ ...wanted, state: 'built' }, { attribute: 'state', value: 'pending' });
    },
    builtAt: async () => MaybeTime.parse((await table.get(about('built')))?.at),
    async invalidate() {
      if (await table.get(about('basis'))) await table.write([], [about('basis')]);
    },
    async invalidateIfChanged() {
      const found = await table.get(about('basis'));
      if (found && found.basis !== basis()) await table.write([], [about('basis')]);
    },
    namespaces: async () =>
      Namespaces.optional().parse((await table.get(about('namespaces')))?.namespaces),
    setNamespaces: (namespaces) =>
      namespaces
        ? table.write([{ ...about('namespaces'), v: 1, namespaces }])
        : table.write([], [about('namespaces')]),
  };
}

export function timerStore(rows: Rows): TimerStore {
  const { table, pk, cluster = '' } = rows;
  const keyOf = ({ key, name }: Pick<Timer, 'key' | 'name'>): RowKey => ({
    pk: pk('reader', keyId(key)),
    sk: `timer#${name}`,
  });
  const rowOf = (timer: Timer): Row => ({ ...stored(timer), ...keyOf(timer), v: 1, cluster });
  return {
    // Format v1 kept the key's state beside them.
    of: async (key) =>
      (await queryAll(table, pk('reader', keyId(key))))
        .filter(({ sk }) => sk.startsWith('timer#'))
        .map(timerIn),
    due: async (time, limit) => (await table.due(cluster, time, limit)).map(timerIn),
    put: (timers) => table.write(timers.map(rowOf)),
    add: (timer) => table.putIf(rowOf(timer), 'absent'),
    delete: (timer) => table.write([], [keyOf(timer)]),
    postpone: (timer, due) =>
      table.putIf(rowOf({ ...timer, due }), { attribute: 'due', value: timer.due }),
    deleteIfSame: (timer) => table.deleteIf(keyOf(timer), { attribute: 'at', value: timer.at }),
  };
}

export function checkStore({ table, pk, row }: Rows): CheckStore {
  const partition = ({ store, everySeconds }: Round): string => pk('checks', store, everySeconds);
  // A store can list keys whose names begin alike in one call.
  const keyOf = (check: Check): RowKey => ({
    pk: partition(check),
    sk: `${check.ref.key.slice(0, 100)}#${digest(dependencyId(check)).slice(0, 16)}`,
  });
  const rowOf = (check: Check): Row => {
    const { topic, variant, ref, checker, namespace, stamp, stampedAt, verified } = check;
    const rest = JSON.stringify({ topic, variant, ref, checker, namespace, stampedAt, verified });
    return row(keyOf(check), { stamp, check: rest });
  };
  const untouched = ({ stamp }: Check): Expectation => ({ attribute: 'stamp', value: stamp });
  return {
    async page(round, page) {
      const { rows, cursor } = await table.query(partition(round), page);
      const checkIn = ({ stamp, check }: Row): Check =>
        Check.parse({ ...round, stamp, ...JSON.parse(String(check)) });
      return { items: rows.map(checkIn), cursor };
    },
    // A write may not name a row twice.
    put: (checks) =>
      table.write([
        ...new Map(checks.map(rowOf).map((each) => [each.pk + each.sk, each])).values(),
      ]),
    update: (check) => table.putIf(rowOf(check), untouched(check)),
    deleteIfSame: (check) => table.deleteIf(keyOf(check), untouched(check)),
  };
}
