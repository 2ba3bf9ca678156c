import { once } from 'node:events';
import { relative } from 'node:path';
import { StackError } from '../local/errors.ts';
import { startStack, type Stack } from '../local/stack.ts';
import { runExample } from './example.ts';
import { withProgress } from './progress.ts';

export async function local(options: { once?: boolean }): Promise<void> {
  process.env.AWS_EC2_METADATA_DISABLED = 'true';
  const interrupt = new AbortController();
  // These stay for good: a terminal and npm each pass a signal on, and the second must not kill us.
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => interrupt.abort());

  let stack: Stack | undefined;
  try {
    stack = await withProgress((progress) => startStack({ progress, signal: interrupt.signal }));
    await runExample(stack);
    if (options.once) return;
    await stack.workspace.publish(stack.env);
    console.log(whatNext(stack));
    if (!stack.signal.aborted) await once(stack.signal, 'abort');
    stack.signal.throwIfAborted();
  } catch (error) {
    if (!interrupt.signal.aborted) throw error;
    if (options.once) throw new StackError('Interrupted before the example was done.');
  } finally {
    await stack?.stop();
  }
}

function whatNext({ workspace }: Stack): string {
  const shown = (path: string): string => relative(process.cwd(), path);
  return String.raw`
The stack is up. In another terminal, try:

  . ${shown(workspace.envFile)}
  kubectl --context west get outrigger
  kubectl explain externalsecret.spec

  # Rotate the secret (the AWS CLI and SDKs work too), then look at it.
  curl -s "$AWS_ENDPOINT_URL" -H 'X-Amz-Target: secretsmanager.PutSecretValue' \
    -H 'Content-Type: application/x-amz-json-1.1' \
    -d '{"SecretId": "shared/db", "SecretString": "{\"password\": \"mine\"}"}'
  kubectl --context west get secret db -o jsonpath='{.data.password}' | base64 -d

  # Delete the Secret, and see it come back.
  kubectl delete secret db && kubectl events --for externalsecret/db

Logs are in ${shown(workspace.logs)}. Ctrl-C ends everything.`;
}
