// What the function finds when it tries a cluster, for `outrigger doctor`.
import pLimit from 'p-limit';
import * as z from 'zod';
import { readableKinds } from '../kit/declarations.ts';
import { functionRules } from '../kit/rights.ts';
import { Lease } from '../kube/built-in.ts';
import { KubeClient } from '../kube/client.ts';
import { hasStatus, KubeError, slowServer } from '../kube/errors.ts';
import { distinctKinds, groupOf, type Kind } from '../kube/kind.ts';
import { deniedAmong, rightsIn } from '../kube/rights.ts';
import type { Transport } from '../kube/transport.ts';
import type { Batch } from './batch.ts';

/** The answer to a probe. */
export const Findings = z.object({
  /** Why the API server could not be asked. */
  unreachable: z.string().optional(),
  missingKinds: z.array(z.string()),
  /** The rights that the functions need and lack. */
  denied: z.array(z.string()),
  /** What the watcher must be allowed to watch. */
  watched: z.array(
    z.object({ group: z.string(), resource: z.string(), namespace: z.string().optional() }),
  ),
});
export type Findings = z.infer<typeof Findings>;

/** Somebody is waiting for the answer. */
const patienceMs = 4000;
const busyStatuses = [429, 504];

export async function probe(batch: Batch, request: string): Promise<void> {
  const patience = new AbortController();
  const cancel = batch.host.clock.after(patienceMs, () => patience.abort());
  const isConnected = connecting(batch.transport, patience.signal);
  const findings = await examine(batch, patience.signal)
    .catch((error: unknown): Findings => {
      if (!(error instanceof KubeError)) throw error;
      const isSlow =
        (patience.signal.aborted && isConnected()) || busyStatuses.includes(error.status ?? 0);
      const unreachable = isSlow ? slowServer : error.message;
      return { unreachable, missingKinds: [], denied: [], watched: [] };
    })
    .finally(() => {
      cancel();
      patience.abort();
    });
  await batch.host.derived.collection(Findings, 'answers', request).put('probe', findings);
}

/** Silence alone does not tell a slow server from a network that drops packets. A new connection does. */
function connecting(transport: Transport, signal: AbortSignal): () => boolean {
  let isConnected = false;
  const onConnect = (): void => void (isConnected = true);
  transport({ method: 'GET', path: '/livez', headers: {}, onConnect }, signal).then(
    ({ body }) => body.destroy(),
    () => undefined,
  );
  return () => isConnected;
}

async function examine({ host, app, transport }: Batch, signal: AbortSignal): Promise<Findings> {
  const kube = new KubeClient(transport, signal);
  const [namespace] = (await host.dependencies.namespaces()) ?? [];
  const isServed = ({ namespaced }: Pick<Kind, 'namespaced'>): boolean => namespaced || !namespace;
  const controllers = app.controllers.filter(({ kind }) => isServed(kind));
  const kinds = distinctKinds(
    controllers.flatMap((each) => [each.kind, ...readableKinds(each)]),
  ).filter(isServed);
  const isMissing = (kind: Kind): Promise<boolean> =>
    kube.listMetadata(kind, { namespace, limit: 1 }).then(
      () => false,
      (error: unknown) => {
        // With no answer, the kind is not known to be there.
        if (signal.aborted) throw error;
        return hasStatus(error, 404) && !kind.mayBeAbsent;
      },
    );
  const { lease } = host.cluster;
  const ofLease = { group: groupOf(Lease), resource: Lease.plural, ...lease };
  const denied = await deniedAmong(kube, [
    ...rightsIn(functionRules(controllers, isServed), namespace),
    ...['get', 'patch'].map((verb) => ({ ...ofLease, verb })),
  ]);
  const missing = await pLimit(10).map(kinds, isMissing);
  return {
    denied,
    missingKinds: kinds.filter((_, index) => missing[index]).map(({ kind }) => kind),
    watched: kinds.map((kind) => ({ group: groupOf(kind), resource: kind.plural, namespace })),
  };
}
