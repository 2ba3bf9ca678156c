// Lambda's side of one execution environment: loads a bundle, and runs one invocation at a time.
import { flushCompileCache } from 'node:module';
import { pathToFileURL } from 'node:url';

export interface Invocation {
  event: unknown;
  requestId: string;
  deadline: number;
  /** With its alias, if it was invoked by one. */
  arn: string;
}

export type Reply = { ok: true; result?: object } | { ok: false };

type Handler = (event: unknown, context: object) => Promise<object | undefined>;

const { handler } = (await import(pathToFileURL(process.argv[2] ?? '').href)) as {
  handler: Handler;
};
const reply = (message: Reply): unknown => process.send?.(message);

process.on('message', ({ event, requestId, deadline, arn }: Invocation) => {
  const context = {
    awsRequestId: requestId,
    invokedFunctionArn: arn,
    functionName: process.env.AWS_LAMBDA_FUNCTION_NAME,
    getRemainingTimeInMillis: () => deadline - Date.now(),
  };
  handler(event, context).then(
    (result) => reply({ ok: true, result }),
    (error: unknown) => {
      console.error('Invoke error', error);
      reply({ ok: false });
    },
  );
});
process.on('disconnect', () => process.exit());
// With NODE_COMPILE_CACHE set. A sandbox is killed, and so would never write it.
flushCompileCache();
reply({ ok: true });
