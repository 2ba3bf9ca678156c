// The stand-ins for Google and Azure as parts of a stack, and the way of their events to its cell.
import { once } from 'node:events';
import { appendFile } from 'node:fs/promises';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import pLimit from 'p-limit';
import * as z from 'zod';
import { errorName } from '../shared/util/errors.ts';
import type { EventSenders } from '../tools/build/infrastructure.ts';
import { startAzure, tenantId, webhookAppId, type AzureStandIn } from './azure/index.ts';
import { pushAccount, startGoogle, type GoogleStandIn } from './google/index.ts';
import type { LocalFunction } from './lambda/function.ts';
import { freePort } from './ports.ts';
import { localUrl, loopback, type Site } from './site.ts';

export interface Clouds {
  google: GoogleStandIn;
  azure: AzureStandIn;
  /** Sends a process's calls to the stand-ins. */
  env: Record<string, string>;
  /** The event endpoint's. While there is none, events are lost. */
  endpointUrl?: string;
}

export const localSenders: EventSenders = {
  google: { serviceAccounts: [pushAccount] },
  azure: [{ tenantId, applicationId: webhookAppId }],
};

export async function startClouds(site: Site): Promise<Clouds> {
  const deliver = (name: string, event: object, push: (url: string) => Promise<Response>): void => {
    if (!clouds.endpointUrl) return;
    void push(`${clouds.endpointUrl}/${name}`)
      .then(({ status }) => `HTTP ${status}`, errorName)
      .then((outcome) =>
        appendFile(site.workspace.logOf(name), `${outcome}: ${JSON.stringify(event)}\n`),
      );
  };
  const google: GoogleStandIn = await startGoogle({
    onEvent(event) {
      const [, number = ''] = event.secretId.split('/');
      const project = encodeURIComponent(google.projectIds.get(number) ?? number);
      deliver('google', event, (url) => google.push(`${url}?project=${project}`, event));
    },
  });
  const azure: AzureStandIn = await startAzure({
    onEvent: (event) => deliver('azure', event, (url) => azure.push(url, event)),
  });
  const env = { GCP_SECRETS_URL: google.url, AZURE_AUTHORITY_HOST: azure.url };
  const clouds: Clouds = { google, azure, env };
  await site.launch({
    name: 'clouds',
    start: () => Promise.resolve(),
    async stop() {
      await Promise.all([google.stop(), azure.stop()]);
    },
  });
  return clouds;
}

const Result = z.object({ statusCode: z.int(), body: z.string() });

/** Does what a function URL does for `receive`. */
export async function serveEventEndpoint(
  site: Site,
  clouds: Clouds,
  receive: LocalFunction,
): Promise<void> {
  const port = await freePort();
  async function answer(request: http.IncomingMessage): Promise<z.infer<typeof Result>> {
    const url = new URL(request.url ?? '', localUrl(port));
    const reply = await receive.invoke({
      requestContext: { domainName: url.host, http: { method: request.method } },
      rawPath: url.pathname,
      rawQueryString: url.search.slice(1),
      headers: request.headers,
      body: await text(request),
    });
    return Result.parse(reply.ok && reply.result);
  }
  // One at a time, or a burst of writes would start a process for each.
  const inTurn = pLimit(1);
  const server = http.createServer((request, response) => {
    inTurn(answer, request).then(
      ({ statusCode, body }) => response.writeHead(statusCode).end(body),
      () => response.writeHead(502).end(),
    );
  });
  await site.launch({
    name: 'receive',
    async start() {
      if (!server.listening) await once(server.listen(port, loopback), 'listening');
      clouds.endpointUrl = localUrl(port);
    },
    async stop() {
      clouds.endpointUrl = undefined;
      inTurn.clearQueue();
      server.close().closeAllConnections();
      await receive.kill();
    },
  });
}
