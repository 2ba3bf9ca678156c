import { isDeepStrictEqual } from 'node:util';
import { TerminalError } from '../../../shared/index.ts';
import type { Secret } from '../../../shared/kinds.ts';
import { missing as gone } from '../../../shared/unstable.ts';
import { digest } from '../../../shared/util/digest.ts';
import { checkAdmitted } from '../backend/conditions.ts';
import { Reader } from '../backend/reader.ts';
import { selectBackend } from '../backend/selection.ts';
import { fetchAll } from '../data/fetch.ts';
import { keyResolver } from '../data/key-refs.ts';
import { sizeOf, type Data } from '../data/keys.ts';
import { companionOf } from '../generated/companion.ts';
import { generate } from '../generated/generate.ts';
import type { BackendRef } from '../kinds/entries.ts';
import type { SyncStatus } from '../kinds/sync.ts';
import { countKeys } from '../target/fields.ts';
import type { Content } from '../target/kinds.ts';
import { refuseBreakingTls } from '../target/tls.ts';
import { compose } from './compose.ts';
import type { SyncInputs } from './inputs.ts';

/** What a target is to hold, by its sources as they were read. */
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

/** Works out what an object's target is to hold. It writes nothing. `adopted` is what a target that is being adopted holds. */
export async function make(inputs: SyncInputs, adopted?: Content): Promise<Made> {
  const { object, refresh, ctx } = inputs;
  const { spec, metadata } = object;
  if (!spec.backendSelector) return makeFromSources(inputs, adopted);
  const { selectedBackend: last, keys = 0, syncedResourceVersion } = object.status ?? {};
  const backendRef = await selectBackend(spec.backendSelector, last, metadata.namespace ?? '', ctx);
  const title = `${backendRef.kind} ${backendRef.name}`;
  const withRef = { ...object, spec: { ...spec, backendRef } };
  const made = await makeFromSources({ ...inputs, object: withRef }, adopted).catch(
    (error: unknown) => {
      // Status shows a choice only once it has synced, and to fix a fault one must know it.
      if (!(error instanceof TerminalError)) throw error;
      throw new TerminalError(error.reason, `With ${title}: ${error.message}`);
    },
  );
  // The backend that gave the keys has confirmed no deletion, and may be back in a moment.
  const isUnasked = !refresh.isRequestedSince(syncedResourceVersion);
  if (isUnasked && !isDeepStrictEqual(last, backendRef) && countKeys(made.content?.data) < keys) {
    throw new TerminalError(
      'KeyNotFound',
      `${title} would replace the backend that was last used, but lacks some of the keys. Add them to it or, to switch anyway, give the annotation force-sync a new value.`,
    );
  }
  return { ...made, status: { ...made.status, selectedBackend: backendRef } };
}

/** For a target that stays as it is anyway, and so has no fault that waits for a change. */
export function makeIfPossible(inputs: SyncInputs, adopted?: Content): Promise<Made | undefined> {
  return make(inputs, adopted).catch((error: unknown) => {
    if (error instanceof TerminalError) return undefined;
    throw error;
  });
}

async function makeFromSources(inputs: SyncInputs, adopted: Content | undefined): Promise<Made> {
  const { object, refresh, versions, target } = inputs;
  const { deletionPolicy } = object.spec.target;
  const fetched = await fetchSources(inputs);
  const matches = [...fetched.values()].flatMap((each) => each.matches);
  const sources = versions.sourcesOf(matches);
  const { rendered, batch, outdated, frozenCount } = await generate({
    ...inputs,
    adopted,
    haveSourcesMoved: versions.differFrom(sources),
    render: (values) => compose(inputs, fetched, values),
  });
  const { content, missing, warnings, isGone } = rendered;
  checkSize(content.data);
  await refuseBreakingTls(target, content.data);

  const credentials = inputs.issued?.newest;
  const stamps = [...matches.map(({ stamp }) => stamp), ...rendered.stamps];
  const generatedValues = batch?.values.filter(({ isUnused }) => !isUnused).length ?? 0;
  return {
    content: isGone && deletionPolicy === 'Delete' ? undefined : content,
    companion: batch && companionOf(object, batch),
    status: {
      generatedTime: generatedValues > 0 ? batch?.time : undefined,
      // With no target to write, this says nothing of what an earlier one holds.
      generatedValues: target.policy === 'None' ? undefined : generatedValues,
      credentials,
      keys: countKeys(content.data),
      sources,
      missing: unlessEmpty(missing),
      warnings: unlessEmpty(abridged([...frozenWarning(frozenCount), ...warnings])),
      inputs: inputsDigest(refresh.version, batch?.id, stamps, credentials),
    },
    isEmptied: deletionPolicy !== 'Retain' && rendered.isEmptied,
    isVolatile: rendered.isVolatile,
    isUnversioned: matches.some(({ version }) => version === undefined),
    outdated,
  };
}

function inputsDigest(
  version: string,
  batchId: string | undefined,
  stamps: (string | undefined)[],
  credentials: SyncStatus['credentials'] = [],
): string {
  return digest(version, [batchId || undefined, ...stamps, ...credentials.map(({ id }) => id)]);
}

function fetchSources(inputs: SyncInputs): ReturnType<typeof fetchAll> {
  const { object, ctx, refresh, versions, catalog, open, keyRefKinds } = inputs;
  const {
    spec,
    status: { sources = [], syncedResourceVersion } = {},
    metadata: { namespace = '' },
  } = object;
  // Under Delete, a sync can succeed with no target, which is still to be made when a source comes.
  const once = !refresh.isPeriodic && spec.target.deletionPolicy !== 'Delete';
  const readerOf = async (ref: BackendRef): Promise<Reader> => {
    const { object: backend, checker: by } = await catalog.backend(ref);
    await checkAdmitted(backend, namespace, ctx);
    const check = { everySeconds: refresh.checkSeconds, by };
    return new Reader(await open(backend, namespace, ctx), ctx, versions, { check, once });
  };
  // Searches start afresh when somebody asks, which lets go of a revoked key, but not of one whose deletion waits.
  const isAfresh = refresh.isRequestedSince(syncedResourceVersion);
  const known = sources.filter(({ withheld }) => !isAfresh || withheld?.waiting?.revision === gone);
  return fetchAll(spec, known, readerOf, keyResolver(object, keyRefKinds, ctx));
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

function checkSize(data: Data): void {
  const size = sizeOf(data);
  if (size <= maxBytes) return;
  const message = `The values take ${size} bytes, and a target holds ${maxBytes} (1 MiB). Split them in two.`;
  throw new TerminalError('TooLarge', message);
}

const unlessEmpty = <T>(list: T[]): T[] | undefined => (list.length > 0 ? list : undefined);
