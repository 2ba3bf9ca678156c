import http from 'node:http';
import { json } from 'node:stream/consumers';
import pLimit from 'p-limit';
import type { Stack } from '../../src/local/stack.ts';
import { Secret } from '../../src/shared/kinds.ts';
import type { Live } from '../../src/shared/kube/objects.ts';
import { send } from '../../src/shared/util/http.ts';
import { adminOf, type Fleet } from '../fleet.ts';
import type { Reader } from './contender.ts';

const concurrency = 32;
const fieldManager = 'floor';

/** The least that a sync can be: get the object, read the value, apply the Secret, apply the status. */
export async function syncBare({ front }: Stack, fleet: Fleet): Promise<void> {
  const agent = new http.Agent({ keepAlive: true });
  const headers = { 'x-amz-target': 'secretsmanager.GetSecretValue' };

  async function read(SecretId: string): Promise<string> {
    const options = { agent, headers, method: 'POST' };
    const response = await send(new URL(front.url), options, JSON.stringify({ SecretId }));
    if (response.statusCode !== 200) throw new Error(`Cannot read ${SecretId}.`);
    return ((await json(response)) as { SecretString: string }).SecretString;
  }

  async function sync({ cluster, ref, key }: Reader): Promise<void> {
    const kube = adminOf(cluster);
    const kind = fleet.api.object;
    const object = await kube.get(kind, ref);
    const data = { value: btoa(await read(key)) };
    const secret = { apiVersion: 'v1', kind: 'Secret', metadata: ref, data };
    await kube.apply(Secret, secret, { fieldManager });
    const synced = { apiVersion: kind.apiVersion, kind: kind.kind, metadata: ref };
    const status = { status: readyStatus(object) };
    await kube.apply(kind, { ...synced, ...status }, { fieldManager, subresource: 'status' });
  }

  await pLimit(concurrency).map(fleet.readers, sync);
  agent.destroy();
}

function readyStatus(object: Live | undefined): object {
  const lastTransitionTime = new Date().toISOString();
  const ready = {
    type: 'Ready',
    status: 'True',
    reason: 'Synced',
    message: '',
    lastTransitionTime,
  };
  return { observedGeneration: object?.metadata.generation, conditions: [ready] };
}
