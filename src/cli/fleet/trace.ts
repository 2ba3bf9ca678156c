import { AwsError } from '../../tools/fleet/cell.ts';
import { credentialsOf, type HeldCredential } from '../../tools/fleet/credentials.ts';
import type { Fleet } from '../../tools/fleet/fleet.ts';
import { readersNamed } from '../../tools/fleet/pods/holders.ts';
import { pushersIn, pushersOf } from '../../tools/fleet/pushers.ts';
import { readersIn, type Reader } from '../../tools/fleet/readers.ts';
import { sourceName, unread } from '../../tools/fleet/rollout/sources.ts';
import { refreshed, type Pick } from '../../tools/fleet/rollout/spread.ts';
import { rolloutsOf, traceOfRollout } from '../../tools/fleet/rollout/waves.ts';
import { hasArrived, traceOf, type Trace } from '../../tools/fleet/trace.ts';
import { InputError, visible } from '../../tools/generate/errors.ts';
import { tracePods } from './pods.ts';
import { note, type Options, type Report } from './report.ts';
import { age } from './table.ts';
import { reportOf, waitFor } from './wait.ts';

export async function trace(fleet: Fleet, typed: string, options: Options): Promise<Report> {
  if (
    options.pods &&
    options.backend === undefined &&
    targetIn(typed) &&
    (await isTarget(fleet, typed))
  )
    throw new InputError(
      `--pods takes a source. To see the sources of ${typed}, leave --pods out.`,
    );
  if (options.pods) return tracePods(fleet, typed, options);
  const all = await readersIn(fleet);
  const subject = subjectOf(typed, options, all);
  const first = subject.pick(all);
  const pushers = pushersOf(await pushersIn(fleet), first, sourceName(typed, options.backend));
  const credentials = await credentialsOf(fleet, typed, targetIn(typed));
  if (first.length + pushers.length + credentials.length === 0 && fleet.missing.length === 0) {
    throw targetIn(typed)
      ? new InputError(`No object has made ${typed}, or read a source of that name.`)
      : unread(all, sourceName(typed));
  }
  const report = await readersReport(fleet, first, subject, options);
  const lines = pushers.map(({ cluster, namespace = '', name, source, property, version, since }) =>
    visible(
      `PushSecret ${namespace}/${name} in ${cluster} pushes ${property ? `${property} of ` : ''}${source}: ${version ? `version ${version}, ` : ''}${age(since) ?? ''} ago.`,
    ),
  );
  return {
    ...report,
    json: { ...report.json, pushers, credentials },
    lines: [...report.lines, ...lines, ...credentials.map(credentialLine)],
  };
}

const isTarget = async (fleet: Fleet, typed: string): Promise<boolean> =>
  (await readersIn(fleet)).some(({ target }) => target === targetIn(typed));

function credentialLine({
  cluster,
  namespace = '',
  name,
  target = name,
  generator,
  id,
  expiresAt,
}: HeldCredential): string {
  const end = expiresAt ? `valid until ${expiresAt}` : 'with no known expiry';
  return visible(
    `${target} of ${namespace} in ${cluster} holds credential ${id} of ${generator}, ${end}.`,
  );
}

async function readersReport(
  fleet: Fleet,
  first: Reader[],
  { pick, isShown }: Subject,
  options: Options,
): Promise<Report> {
  if (!options.wait) {
    const shown = traceOf(first).filter(isShown);
    return reportOf(shown, (await rolloutsOf(fleet, shown)).map(traceOfRollout));
  }
  const readers = await refreshed(fleet, first, pick, { seconds: options.timeout }).catch(
    (error: unknown) => {
      if (!(error instanceof AwsError && error.isDenied)) throw error;
      note(
        "You lack the operator's rights to have a reader check the store, so the store may have a newer version than is shown here.",
      );
      return first;
    },
  );
  return waitFor(fleet, readers, {
    pick,
    isShown,
    isDone: hasArrived,
    seconds: options.timeout,
    endsAtStop: true,
  });
}

interface Subject {
  pick: Pick;
  isShown: (each: Trace) => boolean;
}

function targetIn(typed: string): string | undefined {
  const [, secret, name] = /^(?:(secrets?)|configmaps?|cm)\/([^/]+)$/i.exec(typed) ?? [];
  return name && `${secret ? 'Secret' : 'ConfigMap'}/${name}`;
}

/** `secret/db` may also be a path in Vault. A target goes first, unless a backend is given. */
function subjectOf(typed: string, { backend }: Options, all: Reader[]): Subject {
  const target = backend === undefined ? targetIn(typed) : undefined;
  const locations = new Set(
    all.filter((each) => target && each.target === target).map(({ source }) => source.location),
  );
  if (locations.size === 0)
    return {
      pick: (readers) => readersNamed(readers, sourceName(typed, backend)),
      isShown: () => true,
    };
  // The other readers of its sources tell whether it has the latest.
  return {
    pick: (readers) => readers.filter(({ source }) => locations.has(source.location)),
    isShown: (each) => each.target === target,
  };
}
