// How long Vault's tokens live. No timer runs while a function is frozen, so all is done on use.
import { LRUCache } from 'lru-cache';
import * as z from 'zod';
import type { Clock } from '../../shared/util/system.ts';
import { Logins, type Login } from '../logins.ts';
import { contentOf, type Answer } from '../server.ts';

export interface VaultToken {
  token?: string;
  /** The state of the cluster that a replica must have reached to know the token. */
  index?: string;
}

/** A token, with the way to Vault's `auth/token/…-self` endpoints for it. */
export interface Handle extends VaultToken {
  ask(verb: 'lookup' | 'renew' | 'revoke', signal: AbortSignal, body?: object): Promise<Answer>;
}

export const Lease = z.object({ lease_duration: z.number(), renewable: z.boolean().optional() });
export type Lease = z.infer<typeof Lease>;
const Renewed = z.object({ auth: Lease });
const LookedUp = z.object({
  data: z.object({ renewable: z.literal(true), ttl: z.number(), creation_ttl: z.number() }),
});

interface OwnLogin {
  handle: Handle;
  /** The lease that a renewal asks for. Absent if it cannot be renewed. */
  renewalSeconds: number | undefined;
  expiresAt: number;
  /** After this, the credentials are put to the test again. */
  replaceAt: number;
}

/** A process ends without notice. What it leaves behind expires in this time, not in Vault's 32 days. */
const longestLeaseSeconds = 3600;
const longestLoginSeconds = 86_400;
/** For a given token whose state Vault could not tell. */
const askAgainSeconds = 60;

/** The tokens of one process: its own logins, and those that tenants have given it. */
export class VaultTokens {
  readonly #clock: Clock;
  /** Each is shared until it is due for renewal. */
  readonly #current: Logins<Handle>;
  /** Each is revoked when it is replaced, or nobody has come to renew it. */
  readonly #own: LRUCache<string, OwnLogin>;
  readonly #given: Logins<{ dueAt?: number }>;

  constructor(clock: Clock) {
    this.#clock = clock;
    this.#current = new Logins(clock);
    this.#given = new Logins(clock);
    this.#own = new LRUCache({
      max: 500,
      ttl: 1,
      ttlResolution: 0,
      perf: clock,
      dispose: ({ handle, expiresAt }) => {
        // Nobody waits: it may be another tenant's Vault, and the lease ends it anyway.
        if (expiresAt > clock.now())
          handle.ask('revoke', new AbortController().signal, {}).catch(() => undefined);
      },
    });
  }

  /** The id must hold all that the login depends on. */
  own(
    id: string,
    logIn: () => Promise<{ handle: Handle; lease: Lease }>,
    signal: AbortSignal,
  ): Promise<Handle> {
    return this.#current.get(id, async (): Promise<Login<Handle>> => {
      const last = this.#own.get(id);
      const login =
        last && (await this.#extended(last, signal))
          ? last
          : await this.#begin(await logIn(), signal);
      const left = (Math.min(login.expiresAt, login.replaceAt) - this.#clock.now()) / 1000;
      const seconds = login.renewalSeconds ? Math.min(left, login.renewalSeconds) / 2 : left;
      this.#own.set(id, login, { ttl: Math.ceil((seconds + longestLeaseSeconds / 2) * 1000) });
      this.#own.purgeStale();
      return { value: login.handle, seconds };
    });
  }

  /** Drops a login that Vault no longer knows, unless somebody has replaced it already. */
  forget(id: string, handle: Handle): void {
    const login = this.#own.peek(id);
    if (login?.handle === handle) login.expiresAt = 0;
    this.#current.forget(id, handle);
  }

  /**
   * Renews a tenant's token once half its lease is over, and never revokes it. Returns the seconds
   * until that is next due, or nothing for a token that cannot be renewed.
   */
  async keepAlive(id: string, handle: Handle, signal: AbortSignal): Promise<number | undefined> {
    const { dueAt } = await this.#given.get(id, async () => {
      const due = await renewIfDue(handle, signal);
      const value = { dueAt: due && this.#clock.now() + due * 1000 };
      return { value, seconds: due ?? longestLoginSeconds };
    });
    return dueAt && (dueAt - this.#clock.now()) / 1000;
  }

  async #begin(made: { handle: Handle; lease: Lease }, signal: AbortSignal): Promise<OwnLogin> {
    const { lease_duration, renewable } = made.lease;
    const [now, seconds] = [this.#clock.now(), lease_duration || Infinity];
    const login = {
      handle: made.handle,
      renewalSeconds: renewable ? Math.min(seconds, longestLeaseSeconds) : undefined,
      expiresAt: now + seconds * 1000,
      replaceAt: now + longestLoginSeconds * 1000,
    };
    // A renewal counts from now, so it can shorten a lease too.
    const isStuck = seconds > longestLeaseSeconds && !(await this.#extended(login, signal));
    if (isStuck) login.renewalSeconds = undefined;
    return login;
  }

  /** False, too, once the role's `max_ttl` cuts the lease short. */
  async #extended(login: OwnLogin, signal: AbortSignal): Promise<boolean> {
    const { handle, renewalSeconds: increment, expiresAt, replaceAt } = login;
    const now = this.#clock.now();
    if (!increment || now >= expiresAt || now + increment * 1000 >= replaceAt) return false;
    const answer = await handle.ask('renew', signal, { increment }).catch(() => undefined);
    const seconds = answer && contentOf(answer, Renewed)?.auth.lease_duration;
    if (!seconds) return false;
    login.expiresAt = now + seconds * 1000;
    return seconds > increment / 2;
  }
}

async function renewIfDue(handle: Handle, signal: AbortSignal): Promise<number | undefined> {
  const lookedUp = await handle.ask('lookup', signal);
  const { data } = contentOf(lookedUp, LookedUp) ?? {};
  if (!data) return afterFailure(lookedUp);
  const untilHalf = data.ttl - data.creation_ttl / 2;
  if (untilHalf >= 1) return untilHalf;
  // Without an increment, Vault repeats the last lease, however short that was.
  const renewed = await handle.ask('renew', signal, { increment: data.creation_ttl });
  const seconds = contentOf(renewed, Renewed)?.auth.lease_duration;
  return seconds ? seconds / 2 : afterFailure(renewed);
}

function afterFailure({ status }: Answer): number | undefined {
  return [200, 400, 403].includes(status) ? undefined : askAgainSeconds;
}
