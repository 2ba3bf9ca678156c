import type http from 'node:http';
import type * as z from 'zod';
import { digest } from '../shared/util/digest.ts';
import { errorName } from '../shared/util/errors.ts';
import { send, httpAgent, httpsAgent } from '../shared/util/http.ts';
import type { Credentials } from './credentials.ts';
import { denied, invalidBackend, invalidKey, unavailable } from './faults.ts';
import type { ServerSpec } from './fields.ts';
import { authorize, type GrantRules, type Tenant } from './grants.ts';

export interface Call {
  /** Completes "Cannot …". */
  action: string;
  /** Below the server's URL. Each segment is escaped. */
  path: string;
  query?: Record<string, string>;
  headers?: Record<string, string | undefined>;
  /** With one, the call is a POST. */
  body?: object;
}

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

/** In PEM. */
interface Tls {
  ca?: string;
  cert?: string;
  key?: string;
}

/** The `grant` of a provider whose spec is a `ServerSpec`: the server's origin must be in `servers`. */
export const serverGrant: GrantRules<ServerSpec> = {
  needs: ({ server }) => ({ servers: [urlOf(server).origin] }),
};

function urlOf(server: string): URL {
  const url = URL.parse(server);
  if (url && agents.has(url.protocol) && url.href === url.origin + url.pathname) return url;
  throw invalidBackend(
    'The server must be a URL such as https://example.com:8200, with no user, query or fragment.',
  );
}

async function tlsOf(
  { caBundle, caProvider, tls }: ServerSpec,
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
    const reserved = Object.keys(spec.headers ?? {}).find((name) => reservedHeaders.test(name));
    if (reserved) throw invalidBackend(`The header ${reserved} cannot be set. Remove it.`);
    return new Server(spec, await tlsOf(spec, credentials), tenant);
  }

  private constructor({ server, headers }: ServerSpec, tls: Tls, { cluster }: Tenant) {
    this.url = urlOf(server).href.replace(/\/$/, '');
    this.identity = digest(cluster.name, this.url, tls, headers);
    this.#tls = tls;
    this.#headers = headers;
  }

  /** Returns any whole answer but a redirect. */
  async call(call: Call, signal: AbortSignal): Promise<Answer> {
    if (/(^|\/)\.\.?(\/|$)/.test(call.path))
      throw invalidKey(call.path, 'a path: one has no segment . or ..');
    const timeLimit = AbortSignal.timeout(timeLimitMs);
    const answer = await this.#exchange(call, AbortSignal.any([signal, timeLimit])).catch(
      (error: unknown) => {
        throw failureOf(call.action, timeLimit.aborted ? 'ETIMEDOUT' : errorName(error));
      },
    );
    if (!answer) throw unavailable(call.action, `the answer is over ${maxAnswerBytes} bytes`);
    if (answer.status < 300 || answer.status >= 400) return answer;
    const fix = 'No redirect is followed: name the server that answers.';
    throw unavailable(call.action, `HTTP ${answer.status}`, fix);
  }

  async #exchange(call: Call, signal: AbortSignal): Promise<Answer | undefined> {
    const url = new URL(`${this.url}/${call.path.split('/').map(encodeURIComponent).join('/')}`);
    url.search = new URLSearchParams(call.query).toString();
    const given = Object.entries(call.headers ?? {}).filter(([, value]) => value !== undefined);
    const options = {
      ...this.#tls,
      signal,
      agent: agents.get(url.protocol),
      method: call.body ? 'POST' : 'GET',
      headers: {
        'user-agent': 'outrigger',
        ...this.#headers,
        ...Object.fromEntries(given),
      },
    };
    const response = await send(url, options, call.body && JSON.stringify(call.body));
    const chunks: Buffer[] = [];
    let bytes = 0;
    for await (const chunk of response as AsyncIterable<Buffer>) {
      bytes += chunk.length;
      if (bytes > maxAnswerBytes) return undefined;
      chunks.push(chunk);
    }
    const { statusCode: status = 0, headers } = response;
    return { status, headers, body: Buffer.concat(chunks) };
  }
}

/** What an answer holds, if it is whole JSON of the expected shape. */
export function contentOf<T>({ body }: Answer, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(body.toString()));
  } catch {
    return undefined;
  }
}

/** The error for an answer that is not what was asked for. It quotes nothing of the body. */
export function answerError(action: string, { status }: Answer): Error {
  if (status === 401 || status === 403)
    return denied(action, `HTTP ${status}`, 'Check the token and its policies.');
  if (status === 429) return unavailable(action, 'HTTP 429: too many requests');
  if (status === 200) return unavailable(action, 'the answer is cut short or of another shape');
  return unavailable(action, `HTTP ${status}`);
}

function failureOf(action: string, code: string): Error {
  if (['ERR_INVALID_CHAR', 'ERR_INVALID_HTTP_TOKEN'].includes(code)) {
    return invalidBackend(
      `Cannot ${action}: the token, the namespace or a header has a character that HTTP does not allow.`,
    );
  }
  const isTls = /CERT|VERIFY|SSL/.test(code);
  return unavailable(action, code, isTls ? "Check the backend's certificates." : undefined);
}
