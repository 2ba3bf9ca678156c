import pLimit from 'p-limit';
import { UserError } from '../../tools/build/errors.ts';
import { InputError, visible } from '../../tools/generate/errors.ts';
import { UserCluster } from '../../tools/migrate/cluster.ts';
import { adopt as adoptOne } from '../../tools/migrate/handover/adopt.ts';
import { Pair, candidateKinds } from '../../tools/migrate/handover/pair.ts';
import { release as releaseOne } from '../../tools/migrate/handover/release.ts';
import { Planner } from '../../tools/migrate/plan/planner.ts';
import { InvalidRequestError, KubeError } from '../../shared/kube/errors.ts';
import type { Kind } from '../../shared/kube/kind.ts';
import { refText } from '../../shared/kube/objects.ts';
import { namespaceOf, report, type ClusterOptions } from './manifests.ts';
import { print } from '../print.ts';

export interface HandoverOptions extends ClusterOptions {
  all?: true;
  json?: true;
  timeout: number;
}

export interface AdoptOptions extends HandoverOptions {
  force?: true;
}

export async function adopt(names: string[], options: AdoptOptions): Promise<void> {
  const { cluster, pairs } = await chosen(names, options, candidateKinds.adopt);
  const planner = options.force ? undefined : new Planner(cluster, []);
  await handOver(pairs, options, (pair) => adoptOne(pair, planner));
}

export async function release(names: string[], options: HandoverOptions): Promise<void> {
  await handOver((await chosen(names, options, candidateKinds.release)).pairs, options, releaseOne);
}

async function chosen(
  given: string[],
  options: HandoverOptions,
  kind: Kind,
): Promise<{ cluster: UserCluster; pairs: Pair[] }> {
  if (given.length > 0 === Boolean(options.all))
    throw new InputError('Give either the names of ExternalSecrets, or --all.');
  if (options.allNamespaces && !options.all)
    throw new InputError('--all-namespaces goes with --all.');
  const cluster = await UserCluster.open(options.context);
  const namespace = namespaceOf(options, cluster);
  // As `kubectl get -o name` prints them.
  const names = new Set(given.map((name) => name.replace(/^externalsecrets?(\.[\w.-]+)?\//i, '')));
  const refs = options.all
    ? (await cluster.list(kind, namespace)).map(({ metadata }) => metadata)
    : Array.from(names, (name) => ({ namespace, name }));
  if (refs.length === 0) report({ notes: ['found no ExternalSecret'], faults: [] });
  const pairs = refs.map(
    ({ namespace, name }) => new Pair(cluster, { namespace, name }, options.timeout),
  );
  return { cluster, pairs };
}

/** One that fails holds up no other. */
async function handOver(
  pairs: Pair[],
  { json }: HandoverOptions,
  work: (pair: Pair) => Promise<string>,
): Promise<void> {
  const objects = await pLimit(8).map(pairs, async (pair) => {
    const title = visible(`ExternalSecret ${refText(pair.ref)}`);
    try {
      const result = await work(pair);
      if (!json) await print(`${title} ${result}\n`);
      return { ...pair.ref, result };
    } catch (error) {
      const isExplained =
        error instanceof UserError ||
        error instanceof KubeError ||
        error instanceof InvalidRequestError;
      if (!isExplained) throw error;
      console.error(`error: ${title}: ${visible(error.message)}`);
      process.exitCode = 1;
      return { ...pair.ref, error: error.message };
    }
  });
  if (json) await print(`${JSON.stringify({ objects }, null, 2)}\n`);
}
