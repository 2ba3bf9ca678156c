import * as z from 'zod';
import { digest } from '../../shared/util/digest.ts';
import type { Clock } from '../../shared/util/system.ts';
import { sleep } from '../../shared/util/waiting.ts';
import type { Tenant } from '../backend.ts';
import { denied, unavailable } from '../faults.ts';
import { cleanPath } from '../paths.ts';
import type { VaultAuth, VaultProvider } from '../providers.ts';
import { contentOf, Server, unexpected, type Answer, type Call } from '../server.ts';
import { Lease, type Handle, type VaultToken, type VaultTokens } from './tokens.ts';

const LoggedIn = z.object({ auth: Lease.extend({ client_token: z.string() }) });
/** A replica answers 412 until it has caught up with the token, as a rule within a moment. */
const catchUpWaitsMs = [100, 400, 1500];

export interface VaultParts {
  tokens: VaultTokens;
  clock: Clock;
}

/** Authenticated calls to one Vault. */
export class VaultApi {
  readonly url: string;
  readonly identity: string;
  readonly #server: Server;
  readonly #provider: VaultProvider;
  readonly #tokens: VaultTokens;
  readonly #clock: Clock;
  readonly #loginId: string;

  constructor(provider: VaultProvider, tenant: Tenant, { tokens, clock }: VaultParts) {
    const { server, auth, authNamespace, namespace } = provider;
    this.#server = new Server(server, tenant);
    this.#provider = provider;
    this.#tokens = tokens;
    this.#clock = clock;
    this.#loginId = digest(tenant.cluster.name, server, auth, authNamespace ?? namespace);
    this.url = this.#server.url;
    this.identity = digest(tenant.cluster.name, provider);
  }

  /** The path is what follows `/v1/`. A login that was revoked early is replaced. */
  async get(call: Call, signal: AbortSignal): Promise<Answer> {
    const token = await this.#token(signal);
    const answer = await this.#call(call, token, signal);
    const { auth } = this.#provider;
    if (answer.status !== 403 || !auth || 'token' in auth) return answer;
    // A policy gives 403 too, and to log in for each would pile up tokens.
    if ((await token.ask('lookup', signal)).status !== 403) return answer;
    this.#tokens.forget(this.#loginId, token);
    return this.#call(call, await this.#token(signal), signal);
  }

  /** For a call that a policy may well deny: a 403 is no reason to doubt the login. */
  async attempt(call: Call, signal: AbortSignal): Promise<Answer> {
    return this.#call(call, await this.#token(signal), signal);
  }

  async reach(signal: AbortSignal): Promise<void> {
    const answer = await (await this.#token(signal)).ask('lookup', signal);
    const { auth } = this.#provider;
    // A role may leave out the policy that allows the look-up. Its login was a real call too.
    const hasLoggedIn = answer.status === 403 && auth && !('token' in auth);
    if (answer.status !== 200 && !hasLoggedIn) throw refusal(`reach Vault at ${this.url}`, answer);
  }

  /** A login of our own needs no keeping: another can be made. */
  async keepAlive(signal: AbortSignal): Promise<number | undefined> {
    const { auth } = this.#provider;
    if (!auth || !('token' in auth)) return undefined;
    return this.#tokens.keepAlive(this.#loginId, this.#handle(auth), signal);
  }

  async #token(signal: AbortSignal): Promise<Handle> {
    const { auth } = this.#provider;
    if (auth && !('token' in auth))
      return this.#tokens.own(this.#loginId, () => this.#logIn(auth, signal), signal);
    await this.keepAlive(signal);
    return this.#handle({ token: auth?.token });
  }

  #handle(token: VaultToken): Handle {
    const call = { action: `reach Vault at ${this.url}`, headers: this.#authHeaders };
    return {
      ...token,
      ask: (verb, signal, body) =>
        this.#call({ ...call, path: `auth/token/${verb}-self`, body }, token, signal),
    };
  }

  async #logIn(
    auth: Exclude<VaultAuth, { token: string }>,
    signal: AbortSignal,
  ): Promise<{ handle: Handle; lease: Lease }> {
    const body =
      'jwt' in auth
        ? { role: auth.role, jwt: await auth.jwt.request() }
        : { role_id: auth.roleId, secret_id: auth.secretId };
    const mount = `auth/${cleanPath(auth.mount)}`;
    const action = `log in to Vault at ${mount}`;
    const call = { action, path: `${mount}/login`, body, headers: this.#authHeaders };
    const answer = await this.#call(call, {}, signal);
    if ([400, 401, 403].includes(answer.status)) {
      throw denied(
        action,
        `HTTP ${answer.status}`,
        'Check the path, the role and the credentials.',
      );
    }
    const { auth: login } = (answer.status === 200 && contentOf(answer, LoggedIn)) || {};
    if (!login) throw refusal(action, answer);
    const index = answer.headers['x-vault-index']?.toString();
    return { handle: this.#handle({ token: login.client_token, index }), lease: login };
  }

  get #authHeaders(): Call['headers'] {
    const { authNamespace, namespace } = this.#provider;
    return { 'x-vault-namespace': authNamespace ?? namespace };
  }

  async #call(call: Call, { token, index }: VaultToken, signal: AbortSignal): Promise<Answer> {
    const { namespace, whenBehind } = this.#provider;
    const headers = {
      'x-vault-request': 'true',
      'x-vault-token': token,
      'x-vault-namespace': namespace,
      'x-vault-index': whenBehind && index,
      'x-vault-inconsistent': whenBehind === 'forward' ? 'forward-active-node' : undefined,
      ...call.headers,
    };
    const send = (): Promise<Answer> =>
      this.#server.call({ ...call, path: `v1/${call.path}`, headers }, signal);
    for (const ms of catchUpWaitsMs) {
      const answer = await send();
      if (answer.status !== 412) return answer;
      await sleep(this.#clock, ms, signal);
    }
    return send();
  }
}

export function refusal(action: string, answer: Answer): Error {
  const { status } = answer;
  if (status === 403) return denied(action, 'HTTP 403', 'Check the token and its policies.');
  if (status === 412) {
    const mend = 'Set readYourWrites and forwardInconsistent, or name the active node.';
    return unavailable(action, 'HTTP 412: the node that answered is behind', mend);
  }
  if (status === 503) return unavailable(action, 'HTTP 503: it is sealed or has no active node');
  return unexpected(action, answer);
}
