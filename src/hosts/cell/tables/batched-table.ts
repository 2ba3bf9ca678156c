import { Batcher, sharedCalls } from '../../../shared/util/batcher.ts';
import { errorName } from '../../../shared/util/errors.ts';
import type { Gathering } from '../gathering.ts';
import type { Row, RowKey, RowPage, Table } from './table.ts';

interface Change {
  puts: readonly Row[];
  deletes: readonly RowKey[];
}

/** So many gain nothing from company, and would keep it waiting. */
const rowsInFullCall = 25;
/** The row that was refused or throttled may be another reconcile's. */
const faultsOfRows = ['ValidationException', 'UnprocessedItems'];

const idOf = ({ pk, sk }: RowKey): string => JSON.stringify([pk, sk]);

/** A table for the messages of one batch, whose calls go together where they can. */
export function batchedTable(table: Table, gathering: Pick<Gathering, 'wait'>): Table {
  /** Returns what makes one call for all who have gathered. */
  function together<In, Out>(call: (inputs: In[]) => Promise<Out>): (input: In) => Promise<Out> {
    const calls = new WeakMap<object, { inputs: In[]; result: Promise<Out> }>();
    return (input) => {
      const gathered = gathering.wait();
      const inputs = calls.get(gathered)?.inputs ?? [];
      const result = calls.get(gathered)?.result ?? gathered.then(() => call(inputs));
      calls.set(gathered, { inputs, result });
      inputs.push(input);
      return result;
    };
  }
  const get = together((keys: RowKey[]) => getAll(table, keys));
  const write = together((changes: Change[]) => writeAll(table, changes));
  const creations = new Batcher<Row, Row | undefined>();
  const shareQuery = sharedCalls<RowPage>();

  return {
    getAll: (keys) => table.getAll(keys),
    deleteIf: (key, expectation) => table.deleteIf(key, expectation),
    due: (...query) => table.due(...query),

    get: async (key) => (await get(key)).find((row) => idOf(row) === idOf(key)),

    query: (pk, page) => shareQuery(JSON.stringify([pk, page]), () => table.query(pk, page)),

    async write(puts, deletes = []) {
      const rows = puts.length + deletes.length;
      if (rows === 0) return;
      if (rows >= rowsInFullCall) return table.write(puts, deletes);
      await write({ puts, deletes }).catch((error: unknown) => {
        if (!faultsOfRows.includes(errorName(error))) throw error;
        return table.write(puts, deletes);
      });
    },

    async putIf(row, expectation) {
      if (expectation !== 'absent') return table.putIf(row, expectation);
      // Whatever becomes of the first, the rest would find the row there.
      const create = async (): Promise<Row | undefined> =>
        (await table.putIf(row, 'absent')) ? row : undefined;
      return (await creations.join(idOf(row), row, create)) === row;
    },
  };
}

async function getAll(table: Table, keys: readonly RowKey[]): Promise<Row[]> {
  const distinct = [...new Map(keys.map((key) => [idOf(key), key])).values()];
  const [first] = distinct;
  if (!first || distinct.length > 1) return table.getAll(distinct);
  const row = await table.get(first);
  return row ? [row] : [];
}

/** A call may not name a row twice. None of these has been answered yet, so any order is right. */
function writeAll(table: Table, changes: readonly Change[]): Promise<void> {
  const puts = new Map(changes.flatMap((each) => each.puts).map((row) => [idOf(row), row]));
  const deletes = new Map(changes.flatMap((each) => each.deletes).map((key) => [idOf(key), key]));
  for (const id of puts.keys()) deletes.delete(id);
  return table.write([...puts.values()], [...deletes.values()]);
}
