import type { OpenBackend } from '../../providers/backend.ts';
import { digest } from '../../shared/util/digest.ts';
import type { Clock } from '../../shared/util/system.ts';
import { TerminalError, type Context, type Kind } from '../../shared/index.ts';
import type { Secret } from '../../shared/kinds.ts';
import { missing as gone } from '../../shared/unstable.ts';
import { Reader } from './backend/reader.ts';
import type { Catalog } from './catalog.ts';
import { compose } from './compose.ts';
import { fetchAll } from './data/fetch.ts';
import { keyResolver } from './data/key-refs.ts';
import { sizeOf, type Data } from './data/keys.ts';
import { companionOf } from './generators/companion.ts';
import { generate } from './generators/generate.ts';
import type { Holdings } from './holdings.ts';
import type { SourceInUse, SyncObject, SyncStatus } from './kinds/sync.ts';
import type { Refresh } from './refresh.ts';
import type { Content } from './target/kinds.ts';
import type { Placement } from './target/placement.ts';

/** Any kind, as the app says which a `keyRef` may name. */
export type SyncContext = Context<Kind>;

export interface World {
  clock: Clock;
  openBackend: OpenBackend;
  keyRefKinds: readonly Kind[];
  /** Only the first outcome is looked at, and nothing is applied. */
  isPlan?: boolean;
}

/** What a pass makes a target with. */
export interface Means {
  ctx: SyncContext;
  world: World;
  catalog: Catalog;
  holdings: Holdings;
  place: Placement;
  /** What a target that is being adopted holds. */
  adopted?: Content;
}

export interface SyncParts {
  object: SyncObject;
  refresh: Refresh;
  means: Means;
}

export interface Made {
  /** Absent if the deletion policy removes the target. */
  content: Content | undefined;
  companion: Secret | undefined;
  status: Omit<SyncStatus, 'binding' | 'refreshTime' | 'driftTime' | 'syncedResourceVersion'>;
  /** The deletion policy takes the last of its keys. */
  isEmptied: boolean;
  /** The same inputs might give other content: a template asks for the time, or for a salt. */
  isVolatile: boolean;
  /** A value may have changed although the inputs have not. */
  isUnversioned: boolean;
  /** The fields that ought to change, but hold a generated value that cannot be told from them. */
  outdated: string[];
}

/** The API server's limit for the values of a Secret or a ConfigMap. */
const maxBytes = 1024 * 1024;
const maxWarnings = 10;

/** Works out what an object's target is to hold. It writes nothing. */
export async function make(object: SyncObject, refresh: Refresh, means: Means): Promise<Made> {
  const { ctx, holdings, place, adopted } = means;
  const { deletionPolicy } = object.spec.target;
  const fetched = await fetchSources(object, refresh, means);
  const matches = [...fetched.values()].flatMap((each) => each.matches);
  const sources = holdings.sourcesOf(matches);
  const { rendered, batch, outdated, frozenCount } = await generate({
    ...{ object, refresh, ctx, adopted, haveSourcesMoved: holdings.differFrom(sources) },
    render: (values) => compose(object.spec, { fetched, values, refresh }, means),
    ownTarget: () => place.own(),
  });
  const { content, missing, warnings, isGone } = rendered;
  checkSize(content.data);

  const stamps = [batch?.id || undefined, ...matches.map(({ stamp }) => stamp), ...rendered.stamps];
  const generatedValues = batch?.values.filter(({ isUnused }) => !isUnused).length ?? 0;
  return {
    content: isGone && deletionPolicy === 'Delete' ? undefined : content,
    companion: batch && companionOf(object, batch),
    status: {
      generatedTime: generatedValues > 0 ? batch?.time : undefined,
      // With no target to write, this says nothing of what an earlier one holds.
      generatedValues: place.policy === 'None' ? undefined : generatedValues,
      keys: content.data.size,
      sources,
      missing: unlessEmpty(missing),
      warnings: unlessEmpty(abridged([...frozenWarning(frozenCount), ...warnings])),
      inputs: digest(refresh.version, stamps),
    },
    isEmptied: deletionPolicy !== 'Retain' && rendered.isEmptied,
    isVolatile: rendered.isVolatile,
    isUnversioned: matches.some(({ version }) => version === undefined),
    outdated,
  };
}

function fetchSources(
  object: SyncObject,
  refresh: Refresh,
  means: Means,
): ReturnType<typeof fetchAll> {
  const { ctx, catalog, holdings, world } = means;
  const { spec, status, metadata } = object;
  const options = {
    openBackend: world.openBackend,
    holdings,
    namespace: metadata.namespace ?? '',
    checkSeconds: refresh.checkSeconds,
    // Under Delete, a sync can succeed with no target, which is still to be made when a source comes.
    once: !refresh.isPeriodic && spec.target.deletionPolicy !== 'Delete',
  };
  return fetchAll(spec, knownTo(refresh, status), {
    open: async (ref) => Reader.open(await catalog.backend(ref), ctx, options),
    resolveKey: keyResolver(object, world.keyRefKinds, ctx),
  });
}

function frozenWarning(count: number): string[] {
  const warning = `${count} of the target's keys stay as they were found, as a generated value cannot be read back from them.`;
  return count > 0 ? [warning] : [];
}

function abridged(warnings: string[]): string[] {
  if (warnings.length <= maxWarnings) return warnings;
  const shown = warnings.slice(0, maxWarnings - 1);
  return [...shown, `There are ${warnings.length - shown.length} more warnings.`];
}

/** Searches start afresh when somebody asks, which lets go of a revoked key, but not of one whose deletion waits. */
function knownTo(
  refresh: Refresh,
  { sources = [], syncedResourceVersion }: SyncStatus = {},
): SourceInUse[] {
  const isAfresh = refresh.isRequestedSince(syncedResourceVersion);
  return sources.filter(({ withheld }) => !isAfresh || withheld?.waiting?.revision === gone);
}

function checkSize(data: Data): void {
  const size = sizeOf(data);
  if (size <= maxBytes) return;
  const message = `The values take ${size} bytes, and a target holds ${maxBytes} (1 MiB). Split them in two.`;
  throw new TerminalError('TooLarge', message);
}

const unlessEmpty = <T>(list: T[]): T[] | undefined => (list.length > 0 ? list : undefined);
