import * as z from 'zod';
import type { BuiltApp } from '../../tools/build/build-app.ts';
import { yamlSafeJson } from '../../shared/kube/client.ts';
import type { KubeObject } from '../../shared/kube/objects.ts';
import { collectionPath, objectPath, withQuery } from '../../shared/kube/paths.ts';
import type { Transport } from '../../shared/kube/transport.ts';
import type { WatchedKind } from '../../shared/messages/watch-list.ts';
import { installationOf } from '../../tools/build/names.ts';
import { poll } from '../polling.ts';
import { StackError } from '../site.ts';
import { callApi } from './api.ts';

export const installation = installationOf();

export type Installable = Pick<BuiltApp, 'file' | 'crds'>;

const establishTimeoutMs = 20_000;

const Refusal = z.object({ message: z.string() });
const Condition = z.object({
  type: z.string(),
  status: z.string(),
  message: z.string().optional(),
});
const Crd = z.object({ status: z.object({ conditions: z.array(Condition) }) });

export async function applyCrds(
  transport: Transport,
  { file, crds }: Installable,
  signal: AbortSignal,
  dryRun?: 'All',
): Promise<void> {
  for (const crd of crds) {
    signal.throwIfAborted();
    const path = withQuery(pathOf(crd), { fieldManager: 'kubectl', force: true, dryRun });
    const answer = await callApi(transport, { method: 'PATCH', path, body: yamlSafeJson(crd) });
    if (answer.status >= 300)
      throw refused(file, crd, Refusal.parse(JSON.parse(answer.body)).message);
  }
}

export async function established(
  transport: Transport,
  { file, crds }: Installable,
  signal: AbortSignal,
): Promise<void> {
  for (const crd of crds) {
    const fault = await whyNotEstablished(transport, crd, signal);
    if (fault !== undefined) throw refused(file, crd, fault);
  }
}

function refused(file: string, { kind, metadata }: KubeObject, why: string): StackError {
  return new StackError(`${file}: Kubernetes refuses its ${kind} ${metadata.name}.\n${why}`);
}

async function whyNotEstablished(
  transport: Transport,
  crd: KubeObject,
  signal: AbortSignal,
): Promise<string | undefined> {
  let conditions: z.infer<typeof Condition>[] = [];
  const isEstablished = async (): Promise<boolean> => {
    const { body } = await callApi(transport, { method: 'GET', path: pathOf(crd) });
    ({ conditions } = Crd.parse(JSON.parse(body)).status);
    return conditions.some(({ type, status }) => type === 'Established' && status === 'True');
  };
  if (await poll(isEstablished, { timeoutMs: establishTimeoutMs, signal })) return undefined;
  return conditions.map(({ message }) => message).join('; ');
}

function pathOf({ apiVersion, kind, metadata }: KubeObject): string {
  const plural = 'customresourcedefinitions';
  return objectPath({ apiVersion, kind, plural, namespaced: false }, metadata);
}

/** The kinds that the app needs, and whose CRDs are neither the app's own nor in the cluster. */
export async function unservedKinds(
  transport: Transport,
  kinds: readonly WatchedKind[],
): Promise<WatchedKind[]> {
  const answers = await Promise.all(
    kinds.map((kind) =>
      callApi(transport, { method: 'GET', path: withQuery(collectionPath(kind), { limit: 1 }) }),
    ),
  );
  return kinds.filter((kind, index) => !kind.mayBeAbsent && answers[index]?.status === 404);
}
