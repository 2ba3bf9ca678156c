import type http from 'node:http';
import { LRUCache } from 'lru-cache';
import type * as z from 'zod';
import { digest } from '../shared/util/digest.ts';
import { errorName } from '../shared/util/errors.ts';
import { send, httpAgent, httpsAgent } from '../shared/util/http.ts';
import type { Credentials } from './credentials.ts';
import { denied, invalidBackend, invalidRef, throttled, unavailable } from './faults.ts';
import type { ServerSpec } from './fields.ts';
import { authorize, type GrantRules, type Tenant } from './grants.ts';

export interface Call {
  /** Completes "Cannot …". */
  action: string;
  /** Below the server's URL. Each segment is escaped. */
  path: string;
  query?: Record<string, string>;
  headers?: Record<string, string | undefined>;
  /** It goes as JSON, unless it is a form or text. */
  body?: object | URLSearchParams | string;
  /** Default: GET or, with a body, POST. */
  method?: string;
}

/** For a provider that escapes its path and query itself. */
export type EscapedCall = Omit<Call, 'path' | 'query'> & { target: string };

export interface Answer {
  status: number;
  headers: http.IncomingHttpHeaders;
  body: Buffer;
}

const timeLimitMs = 4_000;
const maxAnswerBytes = 4 * 1024 * 1024;
const agents = new Map([
  ['http:', httpAgent],
  ['https:', httpsAgent],
]);
/** With `host`, a call could reach another site than the granted one. */
const reservedHeaders = /^(host|connection|content-length|transfer-encoding|upgrade|expect)$/i;

const longestPauseSeconds = 60;
/** The callers that a server has throttled. Each entry lasts for as long as the server has asked. */
const paused = new LRUCache<string, true>({ max: 1000, ttlResolution: 0 });

/** The certificates and the key are in PEM. */
export interface Tls {
  ca?: string;
  cert?: string;
  key?: string;
  servername?: string;
}

/** The `grant` of a provider whose spec is a `ServerSpec`: the server's origin must be in `servers`. */
export const serverGrant: GrantRules<ServerSpec> = {
  needs: ({ server }) => ({ servers: [urlOf(server).origin] }),
};

export function urlOf(server: string): URL {
  const url = URL.parse(server);
  if (url && agents.has(url.protocol) && url.href === url.origin + url.pathname) return url;
  throw invalidBackend(
    'The server must be a URL such as https://example.com:8200, with no user, query or fragment.',
  );
}

export async function tlsOf(
  { caBundle, caProvider, tls }: Omit<ServerSpec, 'server'>,
  credentials: Credentials,
): Promise<Tls> {
  const bundles = [
    caBundle && Buffer.from(caBundle, 'base64').toString(),
    caProvider && (await credentials.secret(caProvider, caProvider.type)),
  ].filter(Boolean);
  if (bundles.some((bundle) => !bundle?.includes('-----BEGIN CERTIFICATE-----'))) {
    throw invalidBackend(
      'The certificates to trust are not in PEM. Check caBundle and caProvider.',
    );
  }
  const ca = bundles.join('\n') || undefined;
  const cert = tls && (await credentials.secret(tls.certSecretRef));
  const key = tls && (await credentials.secret(tls.keySecretRef));
  return { ca, cert, key };
}

/** An HTTP server that a tenant has named, and is granted. */
export class Server {
  /** With no slash at its end. */
  readonly url: string;
  /** Equal only for tenants of one cluster whom the server cannot tell apart, but by a call's own headers. */
  readonly identity: string;
  readonly #tls: Tls;
  readonly #headers: ServerSpec['headers'];

  static async open(spec: ServerSpec, tenant: Tenant, credentials: Credentials): Promise<Server> {
    authorize(tenant, serverGrant.needs(spec));
    checkHeaders(spec.headers);
    return new Server(spec, await tlsOf(spec, credentials), tenant);
  }

  /** Checks no grant. It is for an address that no tenant chose, or that has been authorized. */
  static trusted(server: string, tenant: Tenant, tls: Tls = {}): Server {
    return new Server({ server }, tls, tenant);
  }

  private constructor({ server, headers }: ServerSpec, tls: Tls, { cluster }: Tenant) {
    this.url = urlOf(server).href.replace(/\/$/, '');
    this.identity = digest(cluster.name, this.url, tls, headers);
    this.#tls = tls;
    this.#headers = headers;
  }

  /** Returns any whole answer but a redirect. */
  async call({ path, query, ...call }: Call, signal: AbortSignal): Promise<Answer> {
    // Google's verbs follow a colon, which it does not take escaped.
    const escaped = encodeURIComponent(path).replace(/%2F|%3A|%40/g, decodeURIComponent);
    const search = new URLSearchParams(query).toString();
    return this.send({ ...call, target: `/${escaped}${search && `?${search}`}` }, signal);
  }

  /** @internal */
  async send(call: EscapedCall, signal: AbortSignal): Promise<Answer> {
    if (/^[^?]*[/\\](\.|%2e){1,2}([/\\?]|$)/i.test(call.target))
      throw invalidRef(`Cannot ${call.action}: a path has no segment . or ..`);
    // A login has its credentials in its body.
    const caller = (): string =>
      digest(this.identity, call.headers, call.method ?? encoded(call.body).text);
    if (paused.size > 0 && paused.has(caller())) throw throttled(call.action);
    const timeLimit = AbortSignal.timeout(timeLimitMs);
    const answer = await this.#exchange(call, AbortSignal.any([signal, timeLimit])).catch(
      (error: unknown) => {
        throw failureOf(call.action, timeLimit.aborted ? 'ETIMEDOUT' : errorName(error));
      },
    );
    if (!answer) throw unavailable(call.action, `the answer is over ${maxAnswerBytes} bytes`);
    if (answer.status === 429) paused.set(caller(), true, { ttl: pauseSeconds(answer) * 1000 });
    // Go's and nginx's words for it.
    if (answer.status === 400 && /HTTPS (server|port)/.test(answer.body.toString()))
      throw unavailable(
        call.action,
        'HTTP 400',
        'The server takes only https. Use that in its URL.',
      );
    if (answer.status < 300 || answer.status >= 400) return answer;
    const fix = 'No redirect is followed: name the server that answers.';
    throw unavailable(call.action, `HTTP ${answer.status}`, fix);
  }

  async #exchange(call: EscapedCall, signal: AbortSignal): Promise<Answer | undefined> {
    const url = new URL(this.url + call.target);
    const { text, type } = encoded(call.body);
    const headers = { 'user-agent': 'outrigger', 'content-type': type, ...this.#headers };
    const given = [headers, call.headers ?? {}].flatMap((each) => Object.entries(each));
    const options = {
      ...this.#tls,
      signal,
      agent: agents.get(url.protocol),
      method: call.method ?? (call.body ? 'POST' : 'GET'),
      headers: Object.fromEntries(given.filter(([, value]) => value !== undefined)),
    };
    const response = await send(url, options, text);
    const chunks: Buffer[] = [];
    let bytes = 0;
    for await (const chunk of response as AsyncIterable<Buffer>) {
      bytes += chunk.length;
      if (bytes > maxAnswerBytes) return undefined;
      chunks.push(chunk);
    }
    return {
      status: response.statusCode ?? 0,
      headers: response.headers,
      body: Buffer.concat(chunks),
    };
  }
}

export function checkHeaders(headers: object = {}): void {
  const reserved = Object.keys(headers).find((name) => reservedHeaders.test(name));
  if (reserved) throw invalidBackend(`The header ${reserved} cannot be set. Remove it.`);
}

function encoded(body: Call['body']): { text?: string; type?: string } {
  if (body instanceof URLSearchParams)
    return { text: body.toString(), type: 'application/x-www-form-urlencoded' };
  return typeof body === 'object'
    ? { text: JSON.stringify(body), type: 'application/json' }
    : { text: body };
}

function pauseSeconds({ headers }: Answer): number {
  const asked = Math.ceil(Number(headers['retry-after']));
  return asked > 0 ? Math.min(asked, longestPauseSeconds) : 1;
}

/** What an answer holds, if it is whole JSON of the expected shape. */
export function contentOf<T>({ body }: Answer, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(body.toString()));
  } catch {
    return undefined;
  }
}

/** What a successful answer holds. Any other is an error. */
export function expected<T>(action: string, answer: Answer, schema: z.ZodType<T>): T {
  const content = answer.status === 200 ? contentOf(answer, schema) : undefined;
  if (content === undefined) throw answerError(action, answer);
  return content;
}

/** The error for an answer that is not what was asked for. It quotes nothing of the body. */
export function answerError(action: string, { status, headers }: Answer): Error {
  if (status === 401 || status === 403)
    return denied(action, `HTTP ${status}`, 'Check the token and its policies.');
  if (status === 429) return throttled(action);
  if (status === 200 && headers['content-type']?.includes('html'))
    return unavailable(action, 'the answer is a web page', "Give the address of the server's API.");
  if (status === 200)
    return unavailable(action, 'the answer is incomplete or has an unexpected shape');
  return unavailable(action, `HTTP ${status}`);
}

const fixes = [
  [/EPROTO|WRONG_VERSION/, "Check that the server speaks https, and the backend's certificates."],
  [/SELF_SIGNED|ISSUER|VERIFY/, 'Give the certificates to trust in caBundle or caProvider.'],
  [/CERT|SSL/, "Check the backend's certificates."],
  [
    /ENOTFOUND|ECONNREFUSED|ETIMEDOUT/,
    'Check its address, and that it is up. It will be tried again.',
  ],
] as const;

function failureOf(action: string, code: string): Error {
  if (['ERR_INVALID_CHAR', 'ERR_INVALID_HTTP_TOKEN'].includes(code)) {
    return invalidBackend(
      `Cannot ${action}: the token, the namespace or a header has a character that HTTP does not allow.`,
    );
  }
  return unavailable(action, code, fixes.find(([codes]) => codes.test(code))?.[1]);
}
