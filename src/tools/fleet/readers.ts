// Who has which version of which source, as their statuses say.
import * as z from 'zod';
import { EsoSecret } from '../../controllers/external/eso/kinds.ts';
import { versionUnavailable } from '../../controllers/external/sync/source-versions.ts';
import { ourStatus } from '../../controllers/external/in-place/status.ts';
import {
  ExternalConfigMap,
  ExternalSecret,
  SyncStatus,
  type SourceInUse,
} from '../../controllers/external/kinds/sync.ts';
import { sameKind } from '../../shared/kube/kind.ts';
import type { Live } from '../../shared/kube/objects.ts';
import { suspensionOf } from '../../shared/runtime/suspensions.ts';
import { durationSeconds } from '../../shared/util/duration.ts';
import type { Entry } from './cell.ts';
import type { Fleet } from './fleet.ts';
import { listServed, objectStatusOf, type ObjectStatus } from './objects.ts';

/** One object's use of one source. */
export interface Reader {
  object: ObjectStatus;
  /** Such as `Secret/db`. */
  target?: string;
  source: SourceInUse & { location: string };
  /** It takes new versions by itself. */
  follows: boolean;
  isSuspended: boolean;
}

const Policy = z
  .object({
    refreshPolicy: z.string().default('Periodic'),
    refreshInterval: z.string().default('1h'),
    target: z.object({ immutable: z.boolean().optional() }).optional(),
  })
  .transform(
    ({ refreshPolicy, refreshInterval, target }) =>
      refreshPolicy === 'Periodic' && durationSeconds(refreshInterval) > 0 && !target?.immutable,
  )
  .catch(true);

export const syncKinds = [ExternalSecret, ExternalConfigMap, EsoSecret] as const;

export function syncStatusOf(live: Live): SyncStatus {
  return (
    (sameKind(live, EsoSecret)
      ? ourStatus(EsoSecret.parse(live))
      : SyncStatus.safeParse(live.status).data) ?? {}
  );
}

export function readersIn(fleet: Fleet, among = fleet.entries): Promise<Reader[]> {
  return fleet.ask(async (cluster, entry) => {
    const objects = await listServed(cluster, fleet.options.namespace, syncKinds);
    return objects.flatMap((live) => readersOf(entry, live));
  }, among);
}

function readersOf({ name, orders }: Entry, live: Live): Reader[] {
  const object = objectStatusOf(name, live);
  const { sources = [], binding } = syncStatusOf(live);
  // After any other failure, what was withheld before it is old news.
  const isTold = object.ready === 'True' || object.reason === versionUnavailable;
  const common = {
    object,
    target:
      binding && `${live.kind === ExternalConfigMap.kind ? 'ConfigMap' : 'Secret'}/${binding.name}`,
    follows: Policy.parse(live.spec),
    isSuspended: (suspensionOf(orders) ?? suspensionOf(orders, object)) !== undefined,
  };
  const distinct = new Map(sources.map((source) => [lineOf(source), source]));
  return [...distinct.values()].flatMap(({ location, withheld, ...source }) =>
    location === undefined
      ? []
      : { ...common, source: { ...source, location, withheld: isTold ? withheld : undefined } },
  );
}

export const lineOf = ({ location, track = '' }: Pick<SourceInUse, 'location' | 'track'>): string =>
  JSON.stringify([location, track]);
