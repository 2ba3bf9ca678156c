// The keys' reconcile states, as rows of the ledger. Those of one controller share a partition, for the audit.
import { refText } from '../../../shared/kube/objects.ts';
import { kindText, type GroupKind } from '../../../shared/messages/key.ts';
import { ReconcileState, type ReconcileKey } from '../../../shared/runtime/dependencies/records.ts';
import type { NamedState, Paged, PageRequest } from '../../../shared/runtime/ports.ts';
import type { Rows } from './rows.ts';
import type { Row, RowKey } from './table.ts';

/** A row may have 400 KB. */
const maxStateBytes = 390_000;

const partitionOf = ({ pk }: Rows, controller: string, kind: GroupKind, hub?: string): string =>
  pk('states', controller, kindText(kind), ...(hub ? [hub] : []));

export function stateKey(rows: Rows, { controller, object }: ReconcileKey): RowKey {
  return { pk: partitionOf(rows, controller, object, object.hub), sk: refText(object) };
}

/** It is one attribute of JSON, which costs far less to send and to parse than nested attributes. */
export function stateRow(rows: Rows, key: ReconcileKey, state: ReconcileState): Row {
  const whole = JSON.stringify(state);
  // The names of its dependencies always fit. Without their versions, every event is news to the key.
  const names = (): object[] =>
    state.dependencies.map(({ topic, variant, check }) => ({ topic, variant, check }));
  const fits = Buffer.byteLength(whole) <= maxStateBytes;
  const text = fits ? whole : JSON.stringify({ ...state, dependencies: names() });
  return rows.row(stateKey(rows, key), { state: text });
}

const stateIn = (row: Row): ReconcileState => ReconcileState.parse(JSON.parse(String(row.state)));

export async function loadState(
  rows: Rows,
  key: ReconcileKey,
): Promise<ReconcileState | undefined> {
  const found = await rows.table.get(stateKey(rows, key));
  return found && stateIn(found);
}

export async function pageOfStates(
  rows: Rows,
  controller: string,
  kind: GroupKind,
  page: PageRequest,
): Promise<Paged<NamedState>> {
  const { rows: found, cursor } = await rows.table.query(partitionOf(rows, controller, kind), page);
  return { items: found.map((each) => [each.sk, stateIn(each)]), cursor };
}
