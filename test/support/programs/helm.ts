import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { ensureTools } from '../../../src/local/tools.ts';
import { finished, start } from './command.ts';

export const queueUrl = 'https://sqs.eu-west-1.amazonaws.com/123456789012/east.fifo';

/** Values go in on the standard input. With no kubeconfig, it reaches no cluster. */
export async function helm(args, values = {}, KUBECONFIG = '/dev/null') {
  const program = join(await ensureTools(() => undefined), 'helm');
  const HOME = process.env.OUTRIGGER_TEST_SCRATCH;
  const run = start(program, args, { env: { HOME, KUBECONFIG } });
  run.child.stdin.end(args.includes('--values=-') ? JSON.stringify(values) : undefined);
  return finished(run);
}

/** The objects that a chart makes. Throws with what helm said if it refuses. */
export async function render(chart, values, namespace = 'outrigger-system') {
  const args = ['template', 'any', chart, `--namespace=${namespace}`, '--values=-'];
  const { status, output } = await helm(args, values);
  if (status !== 0) throw new Error(output);
  return parseAllDocuments(output, { version: '1.1' }).flatMap((each) => each.toJS() ?? []);
}

export const ofKind = (objects, pattern) =>
  objects.filter(({ kind }) => new RegExp(`^(${pattern})$`).test(kind));

export const podOf = (objects) => ofKind(objects, 'Deployment')[0].spec.template;

export function environmentOf(objects) {
  const { env } = podOf(objects).spec.containers[0];
  return Object.fromEntries(env.map(({ name, value }) => [name, value]));
}
