// Calls DynamoDB and SQS without the SDK's middleware, which takes several times as long as the call itself.
import type { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import type { SQSClient } from '@aws-sdk/client-sqs';
import {
  getEndpointFromInstructions,
  type EndpointParameterInstructionsSupplier,
} from '@smithy/core/endpoints';
import aws4 from 'aws4';
import pRetry from 'p-retry';
import * as z from 'zod';
import { requestTimeoutMs } from '../../shared/util/aws-client.ts';
import { codedError, errorName } from '../../shared/util/errors.ts';
import { httpAgent, httpsAgent, send, textOf } from '../../shared/util/http.ts';
import { jsonOf } from '../../shared/util/json.ts';

export interface JsonService {
  /** As a signature has it. */
  name: string;
  /** What comes before an action's name in `X-Amz-Target`. */
  target: string;
  /** Any of its commands. */
  command: EndpointParameterInstructionsSupplier;
}

/** The input and the output are as on the wire. A failure has the name that the SDK would give it. */
export type JsonCall = (action: string, input: object, signal?: AbortSignal) => Promise<unknown>;

const Fault = z.object({
  __type: z.string().default(''),
  message: z.string().optional(),
  Message: z.string().optional(),
});

class ServiceError extends Error {
  readonly isTransient: boolean;

  constructor(status: number, text: string) {
    const { __type: type = '', message, Message } = Fault.safeParse(jsonOf(text)).data ?? {};
    super(message ?? Message);
    this.name = type.replace(/.*#/, '') || `HTTP ${status}`;
    this.isTransient =
      status >= 500 || status === 429 || /Throttl|Throughput|RequestLimit/.test(type);
  }
}

/** The SDK's client says where the service is, and who calls it. */
export function jsonClient(
  { config }: DynamoDBClient | SQSClient,
  service: JsonService,
  timeout = requestTimeoutMs,
): JsonCall {
  let place: { url: URL; region: string } | undefined;
  async function locate(): Promise<{ url: URL; region: string }> {
    const { url } = await getEndpointFromInstructions({}, service.command, config);
    return { url, region: await config.region() };
  }

  async function attempt(action: string, body: string, signal?: AbortSignal): Promise<unknown> {
    const { url, region } = (place ??= await locate());
    const request = {
      ...{
        service: service.name,
        region,
        host: url.host,
        path: url.pathname,
        method: 'POST',
        body,
      },
      headers: {
        'Content-Type': 'application/x-amz-json-1.0',
        'X-Amz-Target': `${service.target}.${action}`,
      },
    };
    const { headers } = aws4.sign(request, await config.credentials());
    const agent = url.protocol === 'http:' ? httpAgent : httpsAgent;
    const options = { method: 'POST', headers, agent, signal, timeout };
    const response = await send(url, options, body).catch((error: unknown) => {
      throw codedError(errorName(error), `${url.host} did not answer`);
    });
    const text = await textOf(response);
    if (response.statusCode !== 200) throw new ServiceError(response.statusCode ?? 0, text);
    return JSON.parse(text);
  }

  return (action, input, signal) => {
    const body = JSON.stringify(input);
    const shouldRetry = ({ error }: { error: Error }): boolean =>
      error instanceof ServiceError ? error.isTransient : /^E[A-Z_]+$/.test(errorName(error));
    const patience = { retries: 2, minTimeout: 50, randomize: true, shouldRetry, signal };
    return pRetry(() => attempt(action, body, signal), patience);
  };
}
