import {
  generatingHandler,
  statusHandler,
  TerminalError,
  type AnyController,
  type Context,
  type Live,
} from '../../shared/index.ts';
import { Namespace } from '../../shared/kinds.ts';
import { apiVersion, clusterLabel } from './kinds/fields.ts';
import { Cluster, Project } from './kinds/places.ts';
import { guarded, policyKinds, requirePolicies } from './policies.ts';
import { isPresent, notFound, present, reportOf, type Refusal } from './present.ts';

export async function clusterNames(ctx: Pick<Context<typeof Cluster>, 'list'>): Promise<string[]> {
  return (await ctx.list(Cluster)).filter(isPresent).map(({ metadata }) => metadata.name);
}

/** What is wrong with the cluster that an object names, and whose namespace it must be in. */
export async function placeFaults(
  { metadata, spec: { clusterName } }: Live & { spec: { clusterName: string } },
  ctx: Pick<Context<typeof Cluster>, 'get'>,
): Promise<Refusal[]> {
  if (metadata.namespace !== clusterName)
    return [
      {
        reason: 'WrongNamespace',
        message: `It is for the cluster ${clusterName}, so it belongs in that namespace.`,
      },
    ];
  return (await present(ctx, Cluster, clusterName)) ? [] : [notFound('Cluster', clusterName)];
}

const unreachable = {
  reason: 'Unreachable',
  message: 'Its API server does not answer the functions. Run: outrigger doctor',
};
const silent = { reason: 'Silent', message: 'Its heartbeat is not current. Run: outrigger doctor' };

export const clusterController = (): AnyController =>
  generatingHandler({
    ...guarded,
    name: 'access-cluster',
    kind: Cluster,
    reads: policyKinds,
    owns: [Namespace, Project],
    async handle({ metadata: { name, uid } }, ctx) {
      await requirePolicies(ctx);
      const health = await ctx.health(name);
      if (!health)
        throw new TerminalError(
          'NotRegistered',
          `The cell has no cluster ${name}. Add it, or correct the name.`,
        );

      const project = { namespace: name, name: 'default' };
      const [liveNamespace, liveProject] = await Promise.all([
        ctx.get(Namespace, { name }, { ignoreStatus: true }),
        ctx.get(Project, project, { ignoreStatus: true }),
      ]);
      // One that somebody else has made serves as well, and stays theirs.
      const isFree = (live: Live | undefined): boolean =>
        !live ||
        live.metadata.annotations?.['outrigger.dev/owner-uid'] === uid ||
        !!live.metadata.ownerReferences?.some((owner) => owner.uid === uid);
      const namespace: Namespace = {
        apiVersion: 'v1',
        kind: 'Namespace',
        metadata: {
          name,
          labels: { [clusterLabel]: name },
          // People keep their bindings in it, and whatever else they like.
          annotations: { 'outrigger.dev/prune': 'false' },
        },
      };
      const defaultProject = {
        apiVersion,
        kind: 'Project',
        metadata: project,
        spec: { clusterName: name, displayName: 'Default' },
      } as const;

      const { isReachable: reachable, isHeartbeatCurrent: heartbeatCurrent, version } = health;
      return {
        children: [
          ...(isFree(liveNamespace) ? [namespace] : []),
          ...(isFree(liveProject) ? [defaultProject] : []),
        ],
        status: { reachable, heartbeatCurrent, version },
        ready: {
          reason: 'Connected',
          message: 'Its heartbeat is current, and its API server answers.',
        },
        pending: heartbeatCurrent ? undefined : silent,
        stalled: reachable === false ? unreachable : undefined,
      };
    },
  });

export const projectController = (): AnyController =>
  statusHandler({
    name: 'access-project',
    kind: Project,
    hub: true,
    condition: 'Placed',
    reads: [Cluster],
    async handle(project, ctx) {
      const faults = await placeFaults(project, ctx);
      return reportOf(
        faults,
        faults.length > 0 ? undefined : { reason: 'Valid', message: 'It can be bound.' },
      );
    },
  });
