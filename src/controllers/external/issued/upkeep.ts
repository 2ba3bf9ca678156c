// One reconcile of a GeneratorState: renew, replace, then revoke. A failure stops only its own step.
import {
  KubeError,
  RetryableError,
  TerminalError,
  type Context,
  type Live,
  type Outcome,
} from '../../../shared/index.ts';
import { digest } from '../../../shared/util/digest.ts';
import { errorName } from '../../../shared/util/errors.ts';
import type { CredentialKind } from '../credentials.ts';
import { withForceSyncs } from '../generated/renewal.ts';
import type { GeneratorState, IssueRequest } from '../kinds/generator-state.ts';
import { issuerCalls, type IssuerCalls, type IssuerOptions } from './calls.ts';
import { CredentialStore, type storeWrites } from './credential-store.ts';
import { newestOf, timeText, type Credential } from './credentials.ts';
import * as schedule from './schedule.ts';

export type StateContext = Context<CredentialKind, typeof storeWrites>;

const mostBytes = 128 * 1024;

export async function keepUp(
  state: Live<GeneratorState>,
  ctx: StateContext,
  options: IssuerOptions,
): Promise<Outcome<typeof GeneratorState>> {
  const store = await CredentialStore.open(state, ctx);
  const upkeep = new Upkeep(state, store, ctx, options);
  if (store.isBeingDeleted) {
    // Our own last write lets it go, and would wake nobody.
    const after = store.all.some(({ lease }) => lease !== undefined) ? 1 : undefined;
    await upkeep.revokeAll();
    const message = 'Its Secret was deleted, so its credentials are replaced.';
    return { pending: { reason: 'Issuing', message }, after };
  }
  await store.claim();
  return upkeep.run();
}

/** For a state that is being deleted. It throws for as long as a lease may yet be revoked. */
export async function revokeAll(
  state: Live<GeneratorState>,
  ctx: StateContext,
  options: IssuerOptions,
): Promise<void> {
  const store = await CredentialStore.open(state, ctx).catch((error: unknown) => {
    if (!(error instanceof TerminalError)) throw error;
  });
  if (store) await new Upkeep(state, store, ctx, options).revokeAll();
}

class Upkeep {
  readonly #state: Live<GeneratorState>;
  readonly #store: CredentialStore;
  readonly #ctx: StateContext;
  readonly #options: IssuerOptions;
  readonly #failures: (RetryableError | TerminalError)[] = [];
  readonly #wakeTimes: number[] = [];

  constructor(
    state: Live<GeneratorState>,
    store: CredentialStore,
    ctx: StateContext,
    options: IssuerOptions,
  ) {
    this.#state = state;
    this.#store = store;
    this.#ctx = ctx;
    this.#options = options;
  }

  async run(): Promise<Outcome<typeof GeneratorState>> {
    const { requests } = this.#state.spec;
    const unwanted = this.#store.all.filter(
      ({ data, generator }) => data && !requests.some((each) => each.generator === generator),
    );
    if (unwanted.length > 0) await this.#store.put(...unwanted.map(replaced));
    for (const each of this.#store.all) await this.#renew(each);
    for (const each of requests) await this.#replace(each);
    for (const each of this.#store.all) await this.#retire(each);
    return this.#outcome();
  }

  async revokeAll(): Promise<void> {
    // The Secret may go with its last lease, so nothing is written after that.
    const leased = this.#store.all.filter(({ lease }) => lease !== undefined);
    for (const each of leased) await this.#try(each, () => this.#revoke(each));
    const [failure] = this.#failures;
    if (failure) throw failure;
    await this.#store.release();
  }

  async #renew(credential: Credential): Promise<void> {
    const { lease, data } = credential;
    const isNeeded = data !== undefined || this.#isInUse(credential);
    if (lease === undefined || !isNeeded || !this.#isDue(schedule.renewalTime(credential))) return;
    await this.#try(credential, async () => {
      const now = this.#now;
      const expiresAt = await this.#calls(credential).renew(lease);
      if (expiresAt !== undefined) this.#audit('Renewed', credential);
      const renewed = schedule.afterRenewal(credential, expiresAt, now);
      await this.#store.put(renewed);
      this.#wakeAt(schedule.renewalTime(renewed));
    });
  }

  async #replace(request: IssueRequest): Promise<void> {
    const last = newestOf(this.#store.all, request.generator);
    const timeOf = (credential: Credential): number | undefined =>
      schedule.replacementTime(credential, request, this.#state.spec);
    // A renewal that keeps failing may be all that is refused.
    const isOverdue = last !== undefined && this.#now >= (schedule.alarmTime(last) ?? Infinity);
    const isDue = !last || this.#isDue(timeOf(last)) || (isOverdue && this.#failures.length > 0);
    if (!isDue && !(await this.#keepLogin(request, last))) return;
    await this.#try(last ?? request, async () => {
      const next = await this.#issue(request, last);
      this.#wakeAt(schedule.renewalTime(next) ?? timeOf(next));
      await this.#keepLogin(request, next);
    });
  }

  /** Returns whether the credential rests on a login that has been replaced. */
  async #keepLogin(request: IssueRequest, credential: Credential): Promise<boolean> {
    const login = await this.#try(credential, () =>
      this.#calls(request).keepLogin(credential.lease),
    );
    this.#wakeAt(login?.dueAt);
    return login?.isReplaced ?? false;
  }

  async #issue(request: IssueRequest, last: Credential | undefined): Promise<Credential> {
    const { uid: holder } = this.#state.metadata;
    const now = this.#now;
    const id = digest(holder, request.generator, now).slice(0, 12);
    const base = {
      id,
      holder,
      ...request,
      issuedAt: now,
      forceSyncs: withForceSyncs(last?.forceSyncs ?? [], this.#state.spec.forceSyncs),
    };
    const { data, lease, expiresAt, changesAt } = await this.#calls(request).issue((reserved) =>
      this.#store.put({ ...base, lease: reserved, revokeAt: now }),
    );
    if (expiresAt !== undefined && expiresAt <= this.#now)
      throw new RetryableError(
        'BackendUnavailable',
        'The generator gave a credential that has already expired.',
      );
    const values = Object.entries(data).map(([key, value]) => [key, Buffer.from(value)] as const);
    if (values.reduce((size, [, bytes]) => size + bytes.length, 0) > mostBytes)
      throw new TerminalError('TooLarge', 'The generator gave more than 128 KiB.');
    const next: Credential = {
      ...base,
      // With no lease to take its place, a reservation stays, to be revoked.
      id: lease === undefined ? digest(id).slice(0, 12) : id,
      data: Object.fromEntries(values.map(([key, bytes]) => [key, bytes.toString('base64')])),
      ...{ lease, expiresAt, lifeMs: expiresAt && expiresAt - now },
      dueAt: expiresAt === undefined ? changesAt : schedule.dueTime(id, now, expiresAt),
    };
    this.#audit('Issued', next);
    await this.#store.put(...(last ? [replaced(last)] : []), next);
    return next;
  }

  async #retire(credential: Credential): Promise<void> {
    if (credential.data) return;
    const { all } = this.#store;
    const revokeAt = schedule.revocationTime(credential, all, this.#state.spec, this.#now);
    const end = this.#isInUse(credential) ? undefined : (revokeAt ?? credential.expiresAt);
    if (this.#isDue(end)) await this.#try(credential, () => this.#revoke(credential));
    else if (revokeAt !== credential.revokeAt)
      await this.#store.put({ ...credential, revokeAt, oldData: undefined });
  }

  async #revoke(credential: Credential): Promise<void> {
    const { generator, lease, expiresAt = Infinity } = credential;
    try {
      if (lease !== undefined) {
        await this.#calls(credential).revoke(lease);
        this.#audit('Revoked', credential);
      }
    } catch (error) {
      const hasExpired = this.#now >= expiresAt;
      if (!hasExpired && !(error instanceof TerminalError)) throw error;
      const fields = { generator, expiresAt: timeText(credential.expiresAt) };
      if (!hasExpired)
        this.#ctx.log.warn('A lease cannot be revoked, and is left to run out', fields);
    }
    await this.#store.remove(credential);
  }

  #outcome(): Outcome<typeof GeneratorState> {
    const { all } = this.#store;
    const [failure] = this.#failures;
    // With nothing at stake, the usual back-off will do.
    if (failure && all.length === 0) throw failure;
    const inUse = all
      .filter((each) => this.#isInUse(each) && each.expiresAt !== undefined)
      .toSorted((a, b) => (a.expiresAt ?? 0) - (b.expiresAt ?? 0));
    const lapsing = inUse.filter((each) => this.#isDue(schedule.alarmTime(each)))[0];
    const leases = all.filter(({ lease }) => lease !== undefined).length;
    const status = { expiresAt: timeText(inUse[0]?.expiresAt), leases };
    const stalled = lapsing
      ? this.#alarm(lapsing)
      : failure && { reason: failure.reason, message: failure.message };
    const seconds = (Math.min(...this.#wakeTimes) - this.#now) / 1000;
    return { status, stalled, after: seconds === Infinity ? undefined : Math.max(seconds, 1) };
  }

  #alarm({ generator, expiresAt = 0 }: Credential): Explanation {
    this.#ctx.count('credentials_expiring_total');
    this.#wakeAt(schedule.retryTime(expiresAt, this.#now));
    const cause =
      this.#failures[0]?.message ??
      "A newer one has not been written to the target: see the ExternalSecret's status.";
    const message = `The credential of ${generator} in the target is valid only until ${timeText(expiresAt) ?? ''}. ${cause}`;
    return { reason: 'CredentialExpiring', message };
  }

  /** A failure of the store ends the reconcile, as nothing more could be put on record. */
  async #try<T>(
    { generator, expiresAt, dueAt, issuedAt }: Pick<Credential, 'generator'> & Partial<Credential>,
    step: () => Promise<T>,
  ): Promise<T | undefined> {
    try {
      return await step();
    } catch (error) {
      if (error instanceof KubeError || this.#ctx.signal.aborted) throw error;
      const failure = failureOf(error, generator);
      this.#failures.push(failure);
      const since = dueAt ?? issuedAt ?? Date.parse(this.#state.metadata.creationTimestamp ?? '');
      if (failure instanceof RetryableError)
        this.#wakeAt(schedule.retryTime(expiresAt ?? (since || 0), this.#now));
      return undefined;
    }
  }

  /** A time that is still to come gets a reconcile. */
  #isDue(time: number | undefined): boolean {
    if (time === undefined) return false;
    if (time > this.#now) this.#wakeAt(time);
    return time <= this.#now;
  }

  #wakeAt(time: number | undefined): void {
    if (time !== undefined) this.#wakeTimes.push(time);
  }

  #isInUse({ id }: Credential): boolean {
    return this.#state.spec.inUse.includes(id);
  }

  #audit(action: string, { id, generator }: Credential): void {
    this.#ctx.audit(action, { kind: 'Credential', name: `${id} of ${generator}` });
  }

  #calls(request: IssueRequest): IssuerCalls {
    return issuerCalls(request, this.#state, this.#ctx, this.#options);
  }

  get #now(): number {
    return this.#options.clock.now();
  }
}

function failureOf(error: unknown, generator: string): RetryableError | TerminalError {
  for (const Failure of [TerminalError, RetryableError])
    if (error instanceof Failure)
      return new Failure(error.reason, `${generator}: ${error.message}`);
  return new RetryableError('ControllerError', `${generator}: It threw ${errorName(error)}.`);
}

type Explanation = NonNullable<Outcome['stalled']>;

const replaced = ({ data, ...credential }: Credential): Credential => ({
  ...credential,
  oldData: data,
});
