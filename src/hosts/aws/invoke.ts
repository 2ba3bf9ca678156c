import { InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import { awsClientOptions } from '../../shared/util/aws-client.ts';
import { codedError } from '../../shared/util/errors.ts';
import { invocationSeconds } from '../cell/queues.ts';
import type { Invoke } from '../worker/cell-client.ts';

/** Calls a function by its ARN, and waits for its answer. */
export function lambdaInvoker(FunctionName: string): Invoke {
  const requestHandler = {
    ...awsClientOptions.requestHandler,
    requestTimeout: invocationSeconds * 1000,
  };
  const lambda = new LambdaClient({ requestHandler, region: FunctionName.split(':')[3] });
  return async (request, abortSignal) => {
    const command = new InvokeCommand({ FunctionName, Payload: JSON.stringify(request) });
    const { Payload, FunctionError } = await lambda.send(command, { abortSignal });
    if (FunctionError) throw codedError('FunctionError', 'The function has failed');
    return JSON.parse(Payload?.transformToString() ?? '') as unknown;
  };
}
