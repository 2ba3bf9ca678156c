import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import { decodeJwt, exportJWK, generateKeyPair, type JWTPayload, SignJWT } from 'jose';
import { z } from 'zod';
import { freePort } from './ports.ts';
import { localUrl, loopback } from './site.ts';

/** What the stand-ins for a cloud's secret store have in common. */
export interface StandIn<Event> {
  readonly url: string;
  /** May do everything, and is never revoked. */
  readonly token: string;
  /** The latest login requests, refused ones too: each one's path, and the fields of its body. */
  readonly logins: Login[];
  /** The most items that a page of a listing holds. */
  pageSize: number;
  /** Ends every token that a login has given. */
  revokeTokens(): void;
  /** Delivers an event to a webhook, with a signed token. `overrides` replace its claims. */
  push(endpointUrl: string, event: Event, overrides?: JWTPayload): Promise<Response>;
  stop(): Promise<void>;
}

type Login = Record<string, unknown> & { path: string };

export interface Call {
  /** As the caller sees it, which may be by way of a proxy. */
  url: URL;
  /** The named groups of the route's pattern. */
  params: Record<string, string | undefined>;
  bearer: string | undefined;
  /** The body, if it is a form. */
  form: Record<string, string> | undefined;
  /** The body, if it is JSON. An empty one counts as `{}`. */
  json: unknown;
}

/** `METHOD path`, where the path is a regular expression. No answer makes a 204. */
export type Routes = Record<string, (call: Call) => object | undefined>;

/** A route throws it to answer with an error. */
export class Refusal extends Error {
  readonly status: number;
  readonly body: object;
  readonly headers: http.OutgoingHttpHeaders;

  constructor(status: number, body: object, headers: http.OutgoingHttpHeaders = {}) {
    super(JSON.stringify(body));
    this.status = status;
    this.body = body;
    this.headers = headers;
  }
}

export const tokenSeconds = 3600;
const loginsKept = 1000;

/** A JSON API on the loopback address, which issues its own tokens. */
export class RestServer {
  url = '';
  readonly token = randomUUID();
  readonly logins: Login[] = [];
  pageSize: number;
  readonly #expiries = new Map<string, number>();
  readonly #keyId = randomUUID();
  readonly #keys = generateKeyPair('RS256');
  #server: http.Server | undefined;

  constructor(pageSize: number) {
    this.pageSize = pageSize;
  }

  async listen(routes: Routes, tls?: https.ServerOptions): Promise<void> {
    const scheme = tls ? 'https' : 'http';
    const handle: http.RequestListener = (request, response) => {
      const headers = { 'content-type': 'application/json; charset=utf-8' };
      dispatch(routes, request, scheme).then(
        (body) => response.writeHead(body ? 200 : 204, headers).end(JSON.stringify(body)),
        (error: unknown) => {
          const refusal =
            error instanceof Refusal ? error : new Refusal(500, { error: String(error) });
          response.writeHead(refusal.status, { ...headers, ...refusal.headers });
          response.end(JSON.stringify(refusal.body));
        },
      );
    };
    const port = await freePort();
    const options = { keepAliveTimeout: 0, ...tls };
    this.#server = tls ? https.createServer(options, handle) : http.createServer(options, handle);
    await once(this.#server.listen(port, loopback), 'listening');
    this.url = localUrl(port, scheme);
  }

  async stop(): Promise<void> {
    if (!this.#server?.listening) return;
    this.#server.close().closeAllConnections();
    await once(this.#server, 'close');
  }

  recordLogin({ url, form, json }: Call): void {
    this.logins.push({ ...(form ?? z.looseObject({}).safeParse(json).data), path: url.pathname });
    if (this.logins.length > loginsKept) this.logins.shift();
  }

  issueToken(seconds = tokenSeconds): string {
    for (const token of this.#expiries.keys())
      if (!this.accepts(token)) this.#expiries.delete(token);
    const token = randomUUID();
    this.#expiries.set(token, Date.now() + seconds * 1000);
    return token;
  }

  accepts(token = ''): boolean {
    return token === this.token || (this.#expiries.get(token) ?? 0) > Date.now();
  }

  revokeTokens(): void {
    this.#expiries.clear();
  }

  /** `token` is the `next` of the page before. */
  page<T>(all: T[], token: string | null, size: string | null): { items: T[]; next?: string } {
    const start = Number(Buffer.from(token ?? '', 'base64url').toString());
    const end = start + Math.min(Number(size) || Infinity, this.pageSize);
    const next = end < all.length ? Buffer.from(String(end)).toString('base64url') : undefined;
    return { items: all.slice(start, end), next };
  }

  /** The keys that verify what `sign` makes. */
  async jwks(): Promise<object> {
    const key = await exportJWK((await this.#keys).publicKey);
    return { keys: [{ ...key, kid: this.#keyId, use: 'sig', alg: 'RS256' }] };
  }

  async sign(claims: JWTPayload): Promise<string> {
    const iat = nowSeconds();
    return new SignJWT({ iat, exp: iat + tokenSeconds, ...claims })
      .setProtectedHeader({ alg: 'RS256', kid: this.#keyId, typ: 'JWT' })
      .sign((await this.#keys).privateKey);
  }
}

async function dispatch(
  routes: Routes,
  request: http.IncomingMessage,
  scheme: string,
): Promise<object | undefined> {
  const { host = loopback, authorization = '', 'x-forwarded-proto': proto } = request.headers;
  const url = new URL(`${String(proto ?? scheme)}://${host}${request.url ?? ''}`);
  const body = await text(request);
  const isForm = body !== '' && request.headers['content-type']?.includes('form-urlencoded');
  const form = isForm ? Object.fromEntries(new URLSearchParams(body)) : undefined;
  const json = isForm ? undefined : attempt((): unknown => JSON.parse(body || '{}'));
  const bearer = /^Bearer (.+)$/i.exec(authorization)?.[1];
  const line = [request.method, url.pathname].join(' ');
  for (const [pattern, answer] of Object.entries(routes)) {
    const match = new RegExp(`^${pattern}$`).exec(line);
    if (match) return answer({ url, params: { ...match.groups }, bearer, form, json });
  }
  throw new Refusal(404, { error: { message: `This stand-in does not serve ${line}.` } });
}

export function parse<T>(schema: z.ZodType<T>, value: unknown, refuse: (why: string) => Error): T {
  const result = schema.safeParse(value);
  if (!result.success) throw refuse(z.prettifyError(result.error));
  return result.data;
}

/** Nothing, where `read` throws. */
export function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** A JWT's claims. Its signature is not checked: no key is registered with a stand-in. */
export const jwtClaims = z
  .string()
  .transform((jwt): unknown => attempt(() => decodeJwt(jwt)))
  .pipe(
    z.looseObject(
      {
        iss: z.string(),
        sub: z.string().optional(),
        aud: z.union([z.string().transform((one) => [one]), z.array(z.string()).min(1)]),
        exp: z.number().refine((exp) => exp > nowSeconds(), 'The token has expired'),
      },
      'Not a JWT',
    ),
  );

/** Every identity is known to a stand-in, but for these. */
export function isStranger(...names: (string | undefined)[]): boolean {
  return names.some((name) => name?.includes('stranger'));
}

export function nowSeconds(): number {
  return Math.floor(Date.now() / 1000);
}
