import type http from 'node:http';
import type * as z from 'zod';
import { httpAgent, httpsAgent } from '../shared/util/agents.ts';
import { errorName } from '../shared/util/errors.ts';
import { send } from '../shared/util/http.ts';
import type { Tenant } from './backend.ts';
import { invalidBackend, unavailable } from './faults.ts';
import { authoriseServer } from './grants/check.ts';
import type { ServerAddress } from './providers.ts';

export interface Call {
  /** Completes "Cannot …". */
  action: string;
  path: string;
  query?: Record<string, string>;
  headers?: Record<string, string | undefined>;
  /** With one, the call is a POST. */
  body?: object;
}

export interface Answer {
  status: number;
  headers: http.IncomingHttpHeaders;
  text: string;
}

const timeLimitMs = 4_000;
const maxAnswerBytes = 4 * 1024 * 1024;
const agents = new Map([
  ['http:', httpAgent],
  ['https:', httpsAgent],
]);
/** With `host`, a call could reach another site than the granted one. */
const reservedHeaders = /^(host|connection|content-length|transfer-encoding|upgrade|expect)$/i;

/** An HTTP server that a tenant has named, and is granted. */
export class Server {
  /** With no slash at its end. */
  readonly url: string;
  readonly #address: ServerAddress;

  constructor(address: ServerAddress, tenant: Tenant) {
    const url = URL.parse(address.url);
    if (!url || !agents.has(url.protocol) || url.href !== url.origin + url.pathname) {
      throw invalidBackend(
        'The server must be a URL such as https://example.com:8200, with no user, query or fragment.',
      );
    }
    authoriseServer(tenant, url.origin);
    const reserved = Object.keys(address.headers ?? {}).find((name) => reservedHeaders.test(name));
    if (reserved) throw invalidBackend(`The header ${reserved} cannot be set. Remove it.`);
    this.url = url.href.replace(/\/$/, '');
    this.#address = address;
  }

  /** Returns any whole answer but a redirect. */
  async call(call: Call, signal: AbortSignal): Promise<Answer> {
    const timeLimit = AbortSignal.timeout(timeLimitMs);
    const answer = await this.#exchange(call, AbortSignal.any([signal, timeLimit])).catch(
      (error: unknown) => {
        throw failureOf(call.action, timeLimit.aborted ? 'ETIMEDOUT' : errorName(error));
      },
    );
    if (!answer) throw unavailable(call.action, `the answer is over ${maxAnswerBytes} bytes`);
    if (answer.status < 300 || answer.status >= 400) return answer;
    const mend = 'No redirect is followed: name the server that answers.';
    throw unavailable(call.action, `HTTP ${answer.status}`, mend);
  }

  async #exchange(call: Call, signal: AbortSignal): Promise<Answer | undefined> {
    const url = new URL(`${this.url}/${call.path.split('/').map(encodeURIComponent).join('/')}`);
    url.search = new URLSearchParams(call.query).toString();
    const given = Object.entries(call.headers ?? {}).filter(([, value]) => value !== undefined);
    const options = {
      ...this.#address.tls,
      signal,
      agent: agents.get(url.protocol),
      method: call.body ? 'POST' : 'GET',
      headers: {
        'user-agent': 'outrigger',
        ...this.#address.headers,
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
    return { status, headers, text: Buffer.concat(chunks).toString() };
  }
}

/** What an answer holds, if it is whole JSON of the expected shape. */
export function contentOf<T>({ text }: Answer, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** For an answer that is neither what was asked for nor a refusal. */
export function unexpected(action: string, { status }: Answer): Error {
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
