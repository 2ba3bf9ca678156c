// Runs the real controllers on the user's machine, and compares what they would write with what is there.
import pLimit from 'p-limit';
import { adoptAnnotation, isReleased } from '../../../controllers/external/adoption/annotations.ts';
import { externalControllers } from '../../../controllers/external/index.ts';
import { SecretSpec } from '../../../controllers/external/kinds/sync.ts';
import { allowing, manifestIn } from '../../../controllers/external/target/allowed.ts';
import { templatesMakeKeys } from '../../../controllers/external/target/render.ts';
import { pushControllers } from '../../../controllers/push/index.ts';
import type { PushInputs, RemoteChange } from '../../../controllers/push/inputs.ts';
import { dryRun } from '../../../hosts/memory/dry-run.ts';
import type { OpenBackend } from '../../../providers/backends.ts';
import { ownCluster } from '../../../providers/kubernetes/address.ts';
import type { Adoption } from '../../../shared/apply/adoption.ts';
import { hasApplied } from '../../../shared/apply/field-sets.ts';
import { isMadeFor, ownerOf } from '../../../shared/apply/ownership.ts';
import { TerminalError, type AnyController } from '../../../shared/index.ts';
import type { Cluster } from '../../../shared/kit/cluster.ts';
import type { AnyOutcome } from '../../../shared/kit/controller.ts';
import { sameKind } from '../../../shared/kube/kind.ts';
import {
  objectText,
  type KubeObject,
  type Live,
  type ObjectRef,
} from '../../../shared/kube/objects.ts';
import { keyOf } from '../../../shared/messages/key.ts';
import { childManagerOf } from '../../../shared/runtime/reconcile/field-managers.ts';
import { resultOfError } from '../../../shared/runtime/result.ts';
import { silentLog, systemClock } from '../../../shared/util/system.ts';
import type { UserCluster } from '../cluster.ts';
import { isPusher, textAt, ourKindOf } from '../manifests.ts';
import { targetKindOf } from '../target-kind.ts';
import { usersBackends } from './backends.ts';
import { differenceOf, noDifference, withKeysRedacted, type Difference } from './difference.ts';
import { authorizeIssuers } from './grants.ts';
import { pushDifferences } from './pushes.ts';
import { applied, Stage } from './stage.ts';

/** For one ExternalSecret or ExternalConfigMap, or for one remote key of a PushSecret. */
export type Plan = { object: string } & (({ target: string } & Difference) | { error: string });

export class Planner {
  readonly stage: Stage;
  readonly #cluster: UserCluster;
  /** Absent if grants are not checked. */
  readonly #granted: Cluster | undefined;
  readonly #controllers: AnyController[];
  readonly #openBackend: OpenBackend;
  readonly #limit = pLimit(8);

  constructor(
    cluster: UserCluster,
    objects: readonly KubeObject[],
    servers: readonly string[] = [],
    granted?: Cluster,
  ) {
    this.#granted = granted;
    this.stage = new Stage(cluster, objects);
    this.#cluster = cluster;
    const allowed = servers.flatMap((url) => URL.parse(url)?.origin ?? []);
    const openBackend = usersBackends(
      () => [...allowed, ownCluster, ...this.stage.knownServers],
      granted,
    );
    this.#openBackend = openBackend;
    this.#controllers = externalControllers({
      clock: systemClock,
      openBackend,
      keyRefKinds: [],
      // That changes no key, and would take up the one reconcile that a plan runs.
      fixOwnership: () => Promise.resolve(undefined),
    });
  }

  /** An object of a cluster kind has a plan in each of its namespaces. */
  async plansOf(given: KubeObject): Promise<Plan[]> {
    const object = objectText(given);
    try {
      const { live, outcome, manager, changes } = await this.#limit(() => this.#dryRun(given));
      if (isReleased(live)) return [];
      if (outcome.stalled) throw new TerminalError(outcome.stalled.reason, outcome.stalled.message);
      if (live.metadata.namespace === undefined) {
        return (
          await Promise.all((outcome.children ?? []).map((each) => this.plansOf(each)))
        ).flat();
      }
      if (this.#granted) await authorizeIssuers(live, this.#granted, this.stage);
      if (isPusher(live))
        return pushDifferences(outcome.status, changes).map((each) => ({ object, ...each }));
      const compared = await this.#limit(() => this.#compared(live, outcome, manager));
      return [{ object, ...compared, ...(outcome.redactKeys && withKeysRedacted(compared)) }];
    } catch (error) {
      const { reason, message } = resultOfError(error, true);
      return [{ object, error: `${reason}: ${message}` }];
    }
  }

  /** Gives `work` what a reconcile of the PushSecret would have, with the backends reached as the user. */
  async visit(pusher: KubeObject, work: (inputs: PushInputs) => Promise<void>): Promise<void> {
    await this.#dryRun(pusher, work);
  }

  async #dryRun(
    given: KubeObject,
    visit?: (inputs: PushInputs) => Promise<void>,
  ): Promise<{ live: Live; outcome: AnyOutcome; manager: string; changes: RemoteChange[] }> {
    const kind = ourKindOf(given);
    const changes: RemoteChange[] = [];
    const pushers = pushControllers(
      {
        clock: systemClock,
        openBackend: this.#openBackend,
        onChange: (each) => changes.push(each),
        visit,
      },
      this.#controllers,
    );
    const controller = [...this.#controllers, ...pushers].find((each) =>
      sameKind(each.kind, given),
    );
    if (!kind || !controller) throw new Error(`No controller serves ${given.kind}.`);
    const before = await this.#cluster.kube.get(kind, given.metadata);
    const live = applied(kind, given, before);
    // The marks on pushed keys have the cluster's name, which only such a status tells.
    const [name = 'outrigger-plan'] = textAt(before, 'status', 'owner')?.split('/') ?? [];
    const targetKinds = manifestIn(live.spec) ? [await targetKindOf(live, this.#cluster)] : [];
    const { outcome } = await dryRun(allowing(controller, targetKinds), live, {
      kube: this.stage,
      cluster: { name, readerRoleArn: '', grants: [] },
      log: silentLog,
    });
    // The keys that would be removed were made by the spec as it is now.
    const redactKeys = outcome.redactKeys ?? madeKeys(before);
    const manager = childManagerOf(controller.name, keyOf(kind, live.metadata));
    return { live, outcome: { ...outcome, redactKeys }, manager, changes };
  }

  async #compared(
    object: Live,
    { children, patches, adopt }: AnyOutcome,
    manager: string,
  ): Promise<{ target: string } & Difference> {
    const kind = await targetKindOf(object, this.#cluster);
    const { namespace, name } = targetOf(object);
    const target = objectText({ kind: kind.kind, metadata: { namespace, name } });
    if (!children) return { target, ...noDifference };

    const isTarget = (each: KubeObject): boolean =>
      each.kind === kind.kind && each.metadata.name === name;
    const live = await this.#cluster.get(kind, { namespace, name });
    const adoption = adopt?.find(({ uid }) => uid === live?.metadata.uid);
    if (live && children.some(isTarget)) refuseTakeover(object, live, manager, adoption);
    const wanted = [...children, ...(patches ?? [])].find(isTarget);
    // A reconcile deletes only what it has made.
    if (!wanted && !(live && hasApplied(live, manager))) return { target, ...noDifference };
    const managers = [manager, ...(adoption?.fieldManagers ?? [])];
    const typed =
      wanted &&
      kind.parse({ ...wanted, metadata: { ...wanted.metadata, uid: '', resourceVersion: '' } });
    return { target, ...differenceOf(live, typed, managers) };
  }
}

function madeKeys(object: Live | undefined): boolean {
  const { data: spec } = SecretSpec.safeParse(object?.spec);
  return spec !== undefined && templatesMakeKeys(spec);
}

const targetOf = ({ metadata, spec }: Live): ObjectRef => ({
  namespace: metadata.namespace,
  name: textAt(spec, 'target', 'name') ?? metadata.name,
});

function refuseTakeover(object: Live, target: Live, manager: string, adoption?: Adoption): void {
  const owner = ownerOf(target);
  const isFree = [undefined, object.metadata.uid, adoption?.from].includes(owner?.uid);
  if (hasApplied(target, manager) || isMadeFor(object, target, manager) || (adoption && isFree))
    return;
  const whose = owner ? `belongs to ${owner.text}` : 'has no owner';
  const fix = adoption
    ? ''
    : ` If ESO owns it, or it has no owner, you can take it over: set ${adoptAnnotation}: "true".`;
  throw new TerminalError('Conflict', `${objectText(target)} exists and ${whose}.${fix}`);
}
