// What an ExternalSecret asks of its GeneratorState, and how it tells that what its target holds.
import { isDeepStrictEqual } from 'node:util';
import type { Issuer } from '../../../generators/define-issuer.ts';
import { TerminalError, type Context, type Kind, type Live } from '../../../shared/index.ts';
import { jsonOf } from '../../../shared/util/json.ts';
import type { Catalog } from '../catalog.ts';
import type { GeneratorRef } from '../kinds/entries.ts';
import { apiVersion } from '../kinds/fields.ts';
import { GeneratorState, type IssueRequest } from '../kinds/generator-state.ts';
import type { SyncObject } from '../kinds/sync.ts';
import { renewsByInterval, shortestSeconds, type Refresh } from '../sync/refresh.ts';
import { stateName } from './credentials.ts';
import { ownedBy } from './owner.ts';

export const stateWrites = { kind: GeneratorState, verbs: ['create', 'update', 'delete'] } as const;
export type ReaderContext = Context<Kind, typeof stateWrites>;

export interface Request extends IssueRequest {
  issuer: Issuer;
}

const mostRequests = 20;

export const titleOf = ({ kind, name }: GeneratorRef): string => `${kind} ${name}`;

/** Entries that name the same generator share one credential. */
export async function requestsOf({ spec }: SyncObject, catalog: Catalog): Promise<Request[]> {
  const requests = new Map<string, Request>();
  for (const ref of spec.dataFrom?.flatMap((each) => each.sourceRef?.generatorRef ?? []) ?? []) {
    const { generator: issuer, object } = (await catalog.generator(ref)) ?? {};
    if (!issuer || !('issue' in issuer)) continue;
    // As the API server gives it back: with no field that is undefined.
    const stored = Object.assign({}, jsonOf(JSON.stringify(object?.spec)));
    requests.set(titleOf(ref), {
      generator: titleOf(ref),
      kind: issuer.kind,
      spec: stored,
      issuer,
    });
  }
  const fault =
    requests.size > mostRequests
      ? `It names more than ${mostRequests} generators that issue credentials. Split it in two.`
      : requests.size > 0 &&
        spec.target.immutable &&
        'An immutable target cannot hold a credential that expires. Remove target.immutable.';
  if (fault) throw new TerminalError('InvalidSpec', fault);
  return [...requests.values()];
}

interface Reader {
  object: SyncObject;
  stored: Live;
  refresh: Refresh;
}

/** Returns the state as it is afterwards. One that has nothing left to do is deleted. */
export async function syncState(
  reader: Reader,
  requests: readonly Request[],
  ctx: ReaderContext,
): Promise<Live<GeneratorState> | undefined> {
  const name = stateName(reader.stored);
  const live = await ctx.get(GeneratorState, { name });
  if (ctx.isDryRun) return live;
  const spec = specOf(reader, requests, live);
  const ownerReferences = ownedBy(reader.stored);
  // Unlike an apply, none of these writes can land late and undo a newer one.
  const client = ctx.client(GeneratorState);
  if (!live) {
    if (requests.length === 0) return undefined;
    return client.create({
      apiVersion,
      kind: 'GeneratorState',
      metadata: { name, ownerReferences },
      spec,
    });
  }
  if (live.metadata.deletionTimestamp) return undefined;
  if (!isDeepStrictEqual([live.spec, live.metadata.ownerReferences], [spec, ownerReferences]))
    return client.update({ ...live, metadata: { ...live.metadata, ownerReferences }, spec });
  if (spec.requests.length + spec.inUse.length > 0 || live.status?.leases !== 0) return live;
  await client.delete(live.metadata);
  return undefined;
}

function specOf(
  { object, refresh }: Reader,
  requests: readonly Request[],
  live: GeneratorState | undefined,
): GeneratorState['spec'] {
  return {
    requests: requests.map(({ generator, kind, spec }) => ({ generator, kind, spec })),
    // Status is written after the target, so it lists nothing that has not arrived.
    inUse: object.status?.credentials?.map(({ id }) => id) ?? live?.spec.inUse ?? [],
    forceSyncs: refresh.forceSyncs,
    ...(renewsByInterval(object.spec) && {
      refreshSeconds: Math.max(refresh.checkSeconds, shortestSeconds),
    }),
  };
}
