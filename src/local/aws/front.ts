import { EventEmitter, once } from 'node:events';
import { appendFileSync } from 'node:fs';
import http from 'node:http';
import * as z from 'zod';
import { jsonOf } from '../../shared/util/json.ts';
import { freePort } from '../ports.ts';
import { localUrl, loopback, type Component, type Site, toggle } from '../site.ts';
import { region as homeRegion } from './account.ts';
import type { Workspace } from '../workspace.ts';
import { filterLogEvents } from './logs.ts';
import { publishedEvents, putEvents } from './published-events.ts';
import { withRegistryExpiry } from './registry-tokens.ts';
import { SecretDates } from './secret-dates.ts';
import { StagingLabels } from './staging-labels.ts';
import type { Ports } from './stand-ins.ts';

/** One answered call. */
export interface Call {
  service: string;
  action: string;
  region: string;
  /** The id of the access key. */
  caller: string;
  /** For an invocation: the function's ARN, with any alias. */
  invoked?: string;
  status: number;
  request: string;
  response: string;
}

/** An answer to give in place of the service's. */
export interface Substitute {
  status: number;
  json: object;
}

type Incoming = Omit<Call, 'status' | 'response'>;

interface Answer {
  status: number;
  headers: http.OutgoingHttpHeaders;
  body: Buffer;
}

const servicesByTarget = new Map([
  ['AmazonSQS', 'sqs'],
  ['DynamoDB_20120810', 'dynamodb'],
  ['secretsmanager', 'secretsmanager'],
  ['AmazonSSM', 'ssm'],
  ['Logs_20140328', 'logs'],
  ['GraniteServiceVersion20100801', 'monitoring'],
  ['AWSEvents', 'events'],
]);

/** One address for every AWS service. It counts and reports each call, and can play an outage. */
export class Front extends EventEmitter<{ call: [Call] }> {
  readonly url: string;
  /** By `service:Action`. */
  readonly counts = new Map<string, number>();
  /** Runs before each call is passed on. It may delay the call, or answer it. */
  intercept:
    | ((call: Incoming) => Substitute | undefined | Promise<Substitute | undefined>)
    | undefined;
  /** Plays Lambda. */
  invoke: ((arn: string, event: unknown) => Promise<Substitute>) | undefined;
  readonly #ports: Ports;
  readonly #workspace: Workspace;
  readonly #secretDates = new SecretDates();
  readonly #stagingLabels = new StagingLabels();
  readonly #down = new Set<string>();
  readonly #agent = new http.Agent({ keepAlive: true, timeout: 2000 });

  private constructor(port: number, ports: Ports, workspace: Workspace) {
    super();
    this.url = localUrl(port);
    this.#ports = ports;
    this.#workspace = workspace;
  }

  static async start(site: Site, ports: Ports): Promise<Front> {
    const port = await freePort();
    const front = new Front(port, ports, site.workspace);
    appendFileSync(site.workspace.logOf(publishedEvents), '');
    await site.launch(front.#server(port));
    for (const service of [...servicesByTarget.values(), 'sts', 'lambda'])
      await site.launch(front.#gate(service));
    return front;
  }

  #server(port: number): Component {
    const server = http.createServer({ keepAliveTimeout: 0 }, (request, response) => {
      this.#answer(request).then(
        ({ status, headers, body }) => response.writeHead(status, headers).end(body),
        () => response.destroy(),
      );
    });
    return {
      name: 'aws',
      start: async () => {
        if (!server.listening) await once(server.listen(port, loopback), 'listening');
      },
      stop: async () => {
        if (!server.listening) return;
        server.close().closeAllConnections();
        this.#agent.destroy();
        await once(server, 'close');
      },
    };
  }

  #gate(service: string): Component {
    return toggle(service, (isOn) => (isOn ? this.#down.delete(service) : this.#down.add(service)));
  }

  async #answer(request: http.IncomingMessage): Promise<Answer> {
    const body = await bodyOf(request);
    const call = identify(request, body.toString());
    if (this.#down.has(call.service)) throw new Error(`${call.service} is down`);
    const substitute = (await this.intercept?.(call)) ?? (await this.#ownAnswer(call));
    const answer = substitute ? answerOf(substitute) : await this.#forward(call, request, body);

    const name = `${call.service}:${call.action}`;
    this.counts.set(name, (this.counts.get(name) ?? 0) + 1);
    if (call.action !== 'ReceiveMessage') {
      appendFileSync(
        this.#workspace.logOf('aws'),
        `${new Date().toISOString()} ${call.caller} ${name} ${answer.status}\n`,
      );
    }
    this.emit('call', { ...call, status: answer.status, response: answer.body.toString() });
    return answer;
  }

  /** For what no stand-in does. */
  async #ownAnswer(call: Incoming): Promise<Substitute | undefined> {
    if (call.invoked !== undefined) return this.invoke?.(call.invoked, JSON.parse(call.request));
    if (call.action === 'FilterLogEvents') return filterLogEvents(this.#workspace, call.request);
    if (call.action === 'PutEvents') return putEvents(this.#workspace.logOf(publishedEvents), call);
    return emptyFirstPage(call);
  }

  async #forward(call: Incoming, request: http.IncomingMessage, body: Buffer): Promise<Answer> {
    const { service, action } = call;
    if (service !== 'secretsmanager') {
      const answer = await this.#send(call, request, body);
      if (action !== 'GetAuthorizationToken' || answer.status !== 200) return answer;
      return answerOf({ status: 200, json: withRegistryExpiry(answer.body.toString()) });
    }
    const { status, json } = await this.#stagingLabels.answer(
      action,
      call.request,
      async (name, input) => {
        const target = { 'x-amz-target': `secretsmanager.${name}` };
        const answer = await this.#send(call, request, JSON.stringify(input), target);
        return {
          status: answer.status,
          json: z.looseObject({}).catch({}).parse(jsonOf(answer.body.toString())),
        };
      },
    );
    const corrected = status === 200 ? this.#secretDates.corrected(action, json) : undefined;
    return answerOf({ status, json: corrected ?? json });
  }

  async #send(
    call: Incoming,
    request: http.IncomingMessage,
    body: Buffer | string,
    more?: http.OutgoingHttpHeaders,
  ): Promise<Answer> {
    const { service, region } = call;
    const standIn = service === 'sqs' ? 'fauxqs' : service === 'dynamodb' ? 'dynalite' : 'moto';
    // moto finds the service in the signature, which a call made with curl lacks.
    const authorization = `AWS4-HMAC-SHA256 Credential=anonymous/20000101/${region}/${service}/aws4_request`;
    const options = {
      host: loopback,
      port: this.#ports[standIn] ?? this.#ports.moto,
      agent: this.#agent,
      method: request.method,
      path: request.url,
      headers: {
        authorization,
        ...request.headers,
        ...more,
        ...('content-length' in request.headers && { 'content-length': Buffer.byteLength(body) }),
      },
    };
    const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
      http.request(options, resolve).on('error', reject).end(body);
    });
    const headers = { ...response.headers, connection: 'keep-alive' };
    return { status: response.statusCode ?? 502, headers, body: await bodyOf(response) };
  }
}

/** The stream consumer `buffer` goes by way of a Blob, at a tenth of a call's whole cost. */
async function bodyOf(message: http.IncomingMessage): Promise<Buffer> {
  return Buffer.concat((await message.toArray()) as Buffer[]);
}

function identify({ headers, method, url }: http.IncomingMessage, request: string): Incoming {
  const [prefix = '', target] = String(headers['x-amz-target']).split('.');
  const scope = /Credential=([^,\s]+)/.exec(headers.authorization ?? '')?.[1]?.split('/') ?? [];
  const action = target ?? new URLSearchParams(request).get('Action') ?? [method, url].join(' ');
  // Of the services that take no X-Amz-Target, only STS has a call that is not signed.
  const [caller = 'anonymous', , region = homeRegion, signed = 'sts'] = scope;
  const service = servicesByTarget.get(prefix) ?? signed;
  return { service, action, region, caller, request, ...invocationAt(url) };
}

function invocationAt(url = ''): Pick<Call, 'action' | 'invoked'> | undefined {
  const [, invoked] = /^\/2015-03-31\/functions\/(.+)\/invocations$/.exec(url) ?? [];
  return invoked ? { action: 'Invoke', invoked: decodeURIComponent(invoked) } : undefined;
}

/** SSM stops a listing at a limit of its own, so any page may be empty. moto's token is an offset. */
function emptyFirstPage({ action, request }: Incoming): Substitute | undefined {
  const isFirst =
    /^(DescribeParameters|GetParametersByPath)$/.test(action) && !request.includes('"NextToken"');
  return isFirst ? { status: 200, json: { Parameters: [], NextToken: '0' } } : undefined;
}

function answerOf({ status, json }: Substitute): Answer {
  const body = Buffer.from(JSON.stringify(json));
  return { status, headers: { 'content-type': 'application/x-amz-json-1.1' }, body };
}
