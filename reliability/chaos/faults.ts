import { randomInt } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import * as z from 'zod';
import type { Substitute } from '../../src/local/aws/front.ts';
import { createLedger, tables } from '../../src/local/aws/resources.ts';
import type { LocalCluster } from '../../src/local/cell.ts';
import { poll } from '../../src/local/polling.ts';
import type { Component } from '../../src/local/site.ts';
import type { Stack } from '../../src/local/stack.ts';
import { finishAll } from '../../src/shared/util/waiting.ts';

interface Fault {
  name: string;
  /** Faults of one side follow each other, and overlap with those of the other. */
  side: 'cluster' | 'aws';
  /** Resolves once it is over. */
  run(stack: Stack, cluster: LocalCluster): Promise<unknown>;
}

const aWhile = ({ signal }: Stack): Promise<void> =>
  setTimeout(randomInt(1000, 4000), undefined, { signal });

async function outage(stack: Stack, component: Component): Promise<void> {
  await component.stop();
  await aWhile(stack);
  await component.start();
}

function killWatcher(stack: Stack, { name }: LocalCluster): Promise<void> {
  const watcher = stack.component(`watcher-${name}`);
  // Stopped in good order, it would first send what it holds.
  if (watcher.pid) process.kill(watcher.pid, 'SIGKILL');
  return outage(stack, watcher);
}

const EtcdAnswer = z.object({ header: z.object({ revision: z.string() }) });

async function compactEtcd(_: Stack, { etcdUrl }: LocalCluster): Promise<void> {
  const call = async (path: string, body: object): Promise<z.infer<typeof EtcdAnswer>> => {
    const request = { method: 'POST', body: JSON.stringify(body) };
    return EtcdAnswer.parse(await (await fetch(`${etcdUrl}/v3/kv/${path}`, request)).json());
  };
  // A write first, as etcd refuses to compact at the same revision twice.
  const { header } = await call('put', { key: btoa('/chaos') });
  await call('compaction', { revision: header.revision });
}

async function emptyLedger({ aws, signal }: Stack): Promise<void> {
  await new DynamoDB(aws).deleteTable({ TableName: tables.ledgerTable });
  const create = (): Promise<boolean> => createLedger(aws, tables.ledgerTable).then(() => true);
  if (!(await poll(create, { timeoutMs: 30_000, signal }))) throw new Error('The ledger is gone.');
}

/** Answers a share of the calls to some services, but none of those that the run itself makes. */
function answering(services: string[], share: number, answer: Substitute): Fault['run'] {
  return async (stack) => {
    stack.front.intercept = ({ service, caller }) =>
      caller !== 'admin' && services.includes(service) && Math.random() < share
        ? answer
        : undefined;
    await aWhile(stack);
    stack.front.intercept = undefined;
  };
}

function troublesOf(part: string, services: string[], throttled: string): Fault[] {
  const failure = { status: 500, json: { __type: 'InternalFailure' } };
  const refusal = { status: 400, json: { __type: throttled } };
  return [
    { name: `${part}: failing`, side: 'aws', run: answering(services, 1, failure) },
    { name: `${part}: throttling`, side: 'aws', run: answering(services, 0.7, refusal) },
  ];
}

const faults: Fault[] = [
  {
    name: 'functions: killed',
    side: 'aws',
    run: ({ functions }) => Promise.all(Object.values(functions).map((each) => each.kill())),
  },
  { name: 'a watcher: killed', side: 'cluster', run: killWatcher },
  ...troublesOf('the queues', ['sqs'], 'RequestThrottled'),
  { name: 'the ledger: emptied', side: 'aws', run: emptyLedger },
  { name: 'etcd: compacted', side: 'cluster', run: compactEtcd },
  ...troublesOf('the backends', ['secretsmanager', 'ssm'], 'ThrottlingException'),
  {
    name: 'an API server: stopped',
    side: 'cluster',
    run: (stack, { name }) => outage(stack, stack.component(`apiserver-${name}`)),
  },
  ...troublesOf('the tables', ['dynamodb'], 'ProvisionedThroughputExceededException'),
  {
    name: 'change events: lost',
    side: 'aws',
    run: (stack) => outage(stack, stack.component('eventbridge')),
  },
];

/** Takes the faults in turn until there have been so many, each side in an order of chance. */
export async function inflict(
  stack: Stack,
  count: number,
  say: (text: string) => void,
): Promise<void> {
  const plan = Array.from({ length: count }, (_, index) => ({
    fault: faults[index % faults.length],
    cluster: stack.clusters[randomInt(stack.clusters.length)],
    place: Math.random(),
  })).sort((a, b) => a.place - b.place);

  const runSide = async (side: Fault['side']): Promise<void> => {
    for (const { fault, cluster } of plan) {
      if (fault?.side !== side || !cluster) continue;
      await aWhile(stack);
      say(fault.name);
      await fault.run(stack, cluster);
    }
  };
  await finishAll([runSide('cluster'), runSide('aws')]);
}
