import { untilAborted } from '../../util/waiting.ts';
import { prepareChildren } from '../../apply/children.ts';
import type { Log } from '../../util/system.ts';
import { systemClock } from '../../util/real-system.ts';
import type { Kube } from '../../kube/client.ts';
import type { KubeObject, Live } from '../../kube/objects.ts';
import { keyOf, type Key } from '../../messages/key.ts';
import { defineApp } from '../../kit/app.ts';
import { Audit } from '../reporting/audit.ts';
import type { Cluster } from '../../kit/cluster.ts';
import type { AnyController, AnyOutcome } from '../../kit/controller.ts';
import { checkedOutcome } from './outcome.ts';
import { PassContext, type ContextParts } from './context.ts';
import { portionsOf } from '../../../extensions/placement/portions.ts';
import { DependencyTracker } from '../dependencies/tracker.ts';
import { roleOf, type Role } from '../../kit/declarations.ts';
import { Settings } from '../settings.ts';
import { Primary } from './primary.ts';

export interface Stage {
  kube: Kube;
  cluster: Cluster;
  log: Log;
  health?: ContextParts['health'];
}

type Setting = Pick<ContextParts, 'scope' | 'kube' | 'signal' | 'health'>;

/** Runs a controller once, with the context and the checks of a real pass, and applies nothing. */
export async function dryRun(
  controller: AnyController,
  live: Live,
  { kube, cluster, log, health = () => Promise.resolve(undefined) }: Stage,
): Promise<{ outcome: AnyOutcome; enqueued: Key[] }> {
  const { controllers } = defineApp({ controllers: [controller] });
  const { outcome, ctx } = await rerun(roleOf(controller, controllers), live, {
    scope: { cluster: { ...cluster, digestKey: 'rehearsal' }, log, settings: Settings.parse({}) },
    ...{ kube, health, signal: new AbortController().signal },
  });
  if (live.metadata.deletionTimestamp)
    await controller.cleanup?.(controller.kind.parse(structuredClone(live)), ctx);
  portionsOf(live, controller, outcome.remote ?? []);
  const prepared = prepareChildren(live, controller, outcome);
  const manifests = (patches: boolean): KubeObject[] =>
    prepared.filter(({ isPatch }) => isPatch === patches).map(({ desired }) => desired);
  return {
    outcome: {
      ...outcome,
      children: outcome.children && manifests(false),
      patches: outcome.patches && manifests(true),
    },
    enqueued: [...ctx.enqueued.values()],
  };
}

/** What a controller would return. Its reads leave no edge. */
export async function rerun(
  role: Role,
  live: Live,
  setting: Setting,
): Promise<{ outcome: AnyOutcome; ctx: PassContext }> {
  const { controller } = role;
  const { scope, kube, signal } = setting;
  const reader = { controller: controller.name, object: keyOf(controller.kind, live.metadata) };
  const ctx = new PassContext({
    ...setting,
    subject: new Primary(role, live),
    isControlled: () => true,
    sharedGet: (...which) => kube.get(...which),
    reads: await DependencyTracker.begin({ putEdges: () => Promise.resolve() }, reader, []),
    restraints: { rule: ({ latest }) => Promise.resolve({ allowed: latest }) },
    admitDeletion: () => Promise.resolve(undefined),
    audit: new Audit({ clock: systemClock, log: scope.log }, [], Infinity),
    freshness: () => ({ since: Infinity }),
    checks: { run: () => Promise.resolve(0) },
  });
  const outcome = await untilAborted(signal, async () => {
    const object = controller.kind.parse(structuredClone(live));
    if (live.metadata.deletionTimestamp || (await controller.serves?.(object, ctx)) === false)
      return {};
    return checkedOutcome(controller, await controller.reconcile(object, ctx));
  });
  return { outcome, ctx };
}
