import { digest } from '../../../shared/util/digest.ts';
import type { Clock } from '../../../shared/util/system.ts';
import { Namespaces } from '../../../shared/messages/cluster-message.ts';
import {
  Check,
  type Answer,
  type Findings,
  dependencyId,
  RecordedDependency,
  ReconcileState,
  HealthRecord,
  Acknowledgement,
  keyId,
  Timer,
  type Dependency,
  type ReconcileKey,
  type Round,
} from '../../../shared/runtime/dependencies/records.ts';
import { queryAll, type Row, type RowKey, type Table } from './table.ts';

export interface Paged<T> {
  items: T[];
  cursor?: string;
}

export interface PageRequest {
  cursor?: string;
  limit?: number;
}

const memorySortKey = 'memory';
/** One for all clusters, so that a hub reads them in one call. */
const pulsesPartition = 'pulses';
const MaybeMemory = ReconcileState.optional();
const MaybeEdge = RecordedDependency.optional();

/** One cluster's share of the ledger. Every key holds the cluster, so none can write another's. */
export class Ledger {
  readonly #table: Table;
  readonly #cluster: string;
  readonly #clock: Clock;
  readonly #lifetimeSeconds: number;

  constructor(table: Table, cluster: string, clock: Clock, lifetimeSeconds: number) {
    this.#table = table;
    this.#cluster = cluster;
    this.#clock = clock;
    this.#lifetimeSeconds = lifetimeSeconds;
  }

  async recall(reader: ReconcileKey): Promise<{ memory?: ReconcileState; timers: Timer[] }> {
    const rows = await queryAll(this.#table, this.#memoryKey(reader).pk);
    return {
      memory: MaybeMemory.parse(rows.find(({ sk }) => sk === memorySortKey)),
      timers: rows.filter(({ sk }) => sk !== memorySortKey).map((row) => Timer.parse(row)),
    };
  }

  /** Stores the end of a pass. With no memory, the reader is forgotten. */
  async remember(
    reader: ReconcileKey,
    memory: ReconcileState | undefined,
    edges: readonly RecordedDependency[],
    dropped: readonly Dependency[],
  ): Promise<void> {
    const puts = edges.map((edge) => this.#edgeRow(edge));
    const deletes = dropped.map((dependency) => this.#edgeKey(reader, dependency));
    if (memory) puts.push(this.#expiring(this.#memoryKey(reader), memory));
    else deletes.push(this.#memoryKey(reader));
    await this.#table.write(puts, deletes);
  }

  async edge(
    reader: ReconcileKey,
    dependency: Dependency,
  ): Promise<RecordedDependency | undefined> {
    return MaybeEdge.parse(await this.#table.get(this.#edgeKey(reader, dependency)));
  }

  async edges(topic: string, page: PageRequest): Promise<Paged<RecordedDependency>> {
    const { rows, cursor } = await this.#table.query(this.#pk('edges', topic), page);
    return { items: rows.map((row) => RecordedDependency.parse(row)), cursor };
  }

  async allEdges(topic: string): Promise<RecordedDependency[]> {
    const rows = await queryAll(this.#table, this.#pk('edges', topic));
    return rows.map((row) => RecordedDependency.parse(row));
  }

  putEdges(edges: readonly RecordedDependency[]): Promise<void> {
    return this.#table.write(edges.map((edge) => this.#edgeRow(edge)));
  }

  async dueTimers(time: number, limit: number): Promise<Timer[]> {
    return (await this.#table.due(this.#cluster, time, limit)).map((row) => Timer.parse(row));
  }

  putTimers(timers: readonly Timer[]): Promise<void> {
    return this.#table.write(timers.map((timer) => this.#timerRow(timer)));
  }

  /** Returns false if the reader has a timer of that name already. */
  addTimer(timer: Timer): Promise<boolean> {
    return this.#table.putIf(this.#timerRow(timer), 'absent');
  }

  /** Does nothing if the timer has been cleared or set anew since it was read. */
  async postponeTimer(timer: Timer, due: number): Promise<void> {
    const row = this.#timerRow({ ...timer, due });
    await this.#table.putIf(row, { attribute: 'due', value: timer.due });
  }

  deleteTimer(timer: Pick<Timer, 'reader' | 'name'>): Promise<void> {
    return this.#table.write([], [this.#timerKey(timer)]);
  }

  async deleteTimerIfSame(timer: Timer): Promise<void> {
    await this.#table.deleteIf(this.#timerKey(timer), { attribute: 'at', value: timer.at });
  }

  async checks(round: Round, page: PageRequest): Promise<Paged<Check>> {
    const { rows, cursor } = await this.#table.query(this.#roundPk(round), page);
    return { items: rows.map((row) => Check.parse(row)), cursor };
  }

  putChecks(checks: readonly Check[]): Promise<void> {
    const rows = checks.map((check) => this.#expiring(this.#checkKey(check), check));
    // A batch may not name a row twice.
    return this.#table.write([...new Map(rows.map((row) => [row.pk + row.sk, row])).values()]);
  }

  /** Does nothing if a reader has touched the check since it was read. */
  async verifyCheck(check: Check, verified: string): Promise<void> {
    const row = this.#expiring(this.#checkKey(check), { ...check, verified });
    await this.#table.putIf(row, { attribute: 'stamp', value: check.stamp });
  }

  /** Does nothing if a reader has touched the check since it was read. */
  async deleteCheck(check: Check): Promise<void> {
    await this.#table.deleteIf(this.#checkKey(check), { attribute: 'stamp', value: check.stamp });
  }

  async receipts(reader: ReconcileKey): Promise<Acknowledgement[]> {
    return Acknowledgement.array().parse(
      await queryAll(this.#table, this.#receiptKey(reader, '').pk),
    );
  }

  async receipt(reader: ReconcileKey, from: string): Promise<Acknowledgement | undefined> {
    return Acknowledgement.optional().parse(await this.#table.get(this.#receiptKey(reader, from)));
  }

  putReceipt(reader: ReconcileKey, from: string, receipt: Acknowledgement): Promise<void> {
    return this.#table.write([this.#expiring(this.#receiptKey(reader, from), receipt)]);
  }

  async pulse(): Promise<HealthRecord | undefined> {
    return HealthRecord.optional().parse(
      await this.#table.get({ pk: pulsesPartition, sk: this.#cluster }),
    );
  }

  putPulse(pulse: HealthRecord): Promise<void> {
    return this.#table.write([this.#expiring({ pk: pulsesPartition, sk: this.#cluster }, pulse)]);
  }

  /** Of every cluster, by name. */
  async pulses(): Promise<Map<string, HealthRecord>> {
    const rows = await queryAll(this.#table, pulsesPartition);
    return new Map(rows.map((row) => [row.sk, HealthRecord.parse(row)]));
  }

  putAnswer(request: string, from: string, answer: Answer | Findings): Promise<void> {
    return this.#table.write([
      this.#expiring({ pk: this.#pk('answers', request), sk: from }, answer),
    ]);
  }

  answers(request: string): Promise<unknown[]> {
    return queryAll(this.#table, this.#pk('answers', request));
  }

  /** Rebuilds the cluster's share if it is lost, or was built for another `basis`. */
  async ensureBuilt(basis: string, rebuild: () => Promise<void>): Promise<void> {
    const key = this.#basisKey();
    const row = await this.#table.get(key);
    if (row?.basis === basis && row.state === 'built') return;
    // Were the ledger lost again during the rebuild, this row would go with it and stay gone.
    await this.#table.write([{ ...key, v: 1, basis, state: 'pending' }]);
    await this.#table.putIf({ ...this.#birthKey(), v: 1, at: this.#clock.now() }, 'absent');
    await rebuild();
    await this.#table.putIf(
      { ...key, v: 1, basis, state: 'built' },
      { attribute: 'state', value: 'pending' },
    );
  }

  /** When the cluster's share was first built. Nothing, if it has been lost since the last heartbeat. */
  async builtAt(): Promise<number | undefined> {
    const at = (await this.#table.get(this.#birthKey()))?.at;
    return typeof at === 'number' ? at : undefined;
  }

  /** Notes work done on another basis, which might be undone before `ensureBuilt` has seen it. */
  async workedOn(basis: string): Promise<void> {
    const row = await this.#table.get(this.#basisKey());
    if (row && row.basis !== basis) await this.#table.write([], [this.#basisKey()]);
  }

  /** Notes the namespaces that the watcher last asked a resync of. Absent: the whole cluster. */
  async confineTo(namespaces: string[] | undefined): Promise<void> {
    const key = this.#namespacesKey();
    await (namespaces
      ? this.#table.write([{ ...key, v: 1, namespaces }])
      : this.#table.write([], [key]));
  }

  async confinedTo(): Promise<string[] | undefined> {
    const row = await this.#table.get(this.#namespacesKey());
    return Namespaces.optional().parse(row?.namespaces);
  }

  #receiptKey(reader: ReconcileKey, from: string): RowKey {
    return { pk: this.#pk('receipts', keyId(reader)), sk: from };
  }

  #namespacesKey(): RowKey {
    return { pk: this.#pk('cluster'), sk: 'namespaces' };
  }

  #birthKey(): RowKey {
    return { pk: this.#pk('cluster'), sk: 'built' };
  }

  #basisKey(): RowKey {
    return { pk: this.#pk('cluster'), sk: 'basis' };
  }

  #pk(type: string, ...rest: (string | number)[]): string {
    return [type, this.#cluster, ...rest].join('#');
  }

  #expiring(key: RowKey, record: object): Row {
    return {
      ...record,
      ...key,
      v: 1,
      expires: Math.ceil(this.#clock.now() / 1000 + this.#lifetimeSeconds),
    };
  }

  #memoryKey(reader: ReconcileKey): RowKey {
    return { pk: this.#pk('reader', keyId(reader)), sk: memorySortKey };
  }

  #edgeKey(reader: ReconcileKey, { topic, variant }: Dependency): RowKey {
    return { pk: this.#pk('edges', topic), sk: `${keyId(reader)}#${variant}` };
  }

  #edgeRow(edge: RecordedDependency): Row {
    return this.#expiring(this.#edgeKey(edge.reader, edge), edge);
  }

  #timerKey({ reader, name }: Pick<Timer, 'reader' | 'name'>): RowKey {
    return { pk: this.#memoryKey(reader).pk, sk: `timer#${name}` };
  }

  #timerRow(timer: Timer): Row {
    return { ...timer, ...this.#timerKey(timer), v: 1, cluster: this.#cluster };
  }

  #roundPk({ checker, everySeconds }: Round): string {
    return this.#pk('checks', keyId(checker), everySeconds);
  }

  #checkKey(check: Check): RowKey {
    const sk = `${digest(dependencyId(check))}#${check.namespace ?? ''}`;
    return { pk: this.#roundPk(check), sk };
  }
}
