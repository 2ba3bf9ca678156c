import { once } from 'node:events';
import { createServer } from 'node:http';
import pLimit from 'p-limit';
import { generatorKindOf } from '../../src/controllers/external/kinds/generators.ts';
import { uuid } from '../../src/generators/uuid.ts';
import type { LocalCluster } from '../../src/local/cell.ts';
import { freePort } from '../../src/local/ports.ts';
import { localUrl, loopback } from '../../src/local/site.ts';
import type { Stack } from '../../src/local/stack.ts';
import { Namespace, Secret } from '../../src/shared/kinds.ts';
import type { Operator } from '../contenders/contender.ts';
import { ownApi } from '../contenders/outrigger.ts';
import { create, deleteAll, Fleet, isReady, unique } from '../fleet.ts';
import { Observer } from '../observer.ts';
import { range } from '../sample.ts';
import { timeNewObjects } from './busy.ts';

/** The milliseconds that new objects take to be Ready, by what goes on in another namespace. */
export type Neighbours = Record<'idleMs' | 'hungMs' | 'rsaMs', number[]>;

const uuidKind = generatorKindOf(uuid);

/** The samples begin as soon as the other namespace's objects have been made. */
export async function neighbours(
  stack: Stack,
  operator: Operator,
  samples: number,
): Promise<Neighbours> {
  using fleet = await Fleet.synced(stack, operator, { objects: 10, sources: 10 });
  const cluster = fleet.firstCluster;
  const namespace = `neighbour-${unique()}`;
  await create(cluster, Namespace, { name: namespace });
  const time = (turn: number): Promise<number[]> =>
    timeNewObjects(fleet, 10 + turn * samples, samples);
  const clear = async (): Promise<void> => {
    for (const kind of [ownApi.object, ownApi.backend]) await deleteAll(cluster, kind, namespace);
    await operator.idle();
  };

  // Cold processes would make the idle times look long, and so the others short.
  await time(3);
  const idleMs = await time(0);
  const port = await freePort();
  const silent = createServer().listen(port, loopback);
  await once(silent, 'listening');
  await readFrom(cluster, namespace, port);
  const hungMs = await time(1);
  await clear();
  silent.close().closeAllConnections();

  using observer = new Observer(cluster, ownApi.object, namespace, stack.signal);
  const target = { template: { data: { key: '{{ genPrivateKey "rsa" }}' } } };
  await create(cluster, uuidKind, { namespace, name: 'id' }, { spec: {} });
  const dataFrom = [{ sourceRef: { generatorRef: { kind: uuidKind.kind, name: 'id' } } }];
  const names = await createAll(cluster, namespace, 30, () => ({ target, dataFrom }));
  const rsaMs = await time(2);
  await observer.until(names, isReady);
  await clear();
  await fleet.remove(operator);
  return { idleMs, hungMs, rsaMs };
}

async function readFrom(cluster: LocalCluster, namespace: string, port: number): Promise<void> {
  const tokenSecretRef = { name: 'vault', key: 'token' };
  const vault = { server: localUrl(port), path: 'secret', auth: { tokenSecretRef } };
  await create(cluster, Secret, { namespace, name: 'vault' }, { stringData: { token: 'any' } });
  await create(
    cluster,
    ownApi.backend,
    { namespace, name: 'vault' },
    { spec: { provider: { vault } } },
  );
  await createAll(cluster, namespace, 60, (key) => ({
    backendRef: { name: 'vault' },
    data: [{ secretKey: 'value', remoteRef: { key } }],
  }));
}

function createAll(
  cluster: LocalCluster,
  namespace: string,
  count: number,
  specOf: (name: string) => object,
): Promise<string[]> {
  return pLimit(16).map(range(count), async (index) => {
    const name = `app-${index}`;
    await create(cluster, ownApi.object, { namespace, name }, { spec: specOf(name) });
    return name;
  });
}
