// What the evidence says of each link. One that fails only because another does is left unchecked.
import { otherHolder, slowServer } from '../../../shared/kube/errors.ts';
import { objectText } from '../../../shared/kube/objects.ts';
import { signature, suspensionOf } from '../../../shared/runtime/suspensions.ts';
import { syncKinds, type ObjectStatus } from '../summary.ts';
import type { Evidence } from './evidence.ts';

type Objects = readonly Omit<ObjectStatus, 'cluster'>[];

/** The CLI's JSON, so fields may only be added. */
export type Check =
  | { state: 'ok'; note?: string }
  | { state: 'unchecked' }
  | { state: 'broken'; cause: string; mend: string };

export const ok: Check = { state: 'ok' };
export const unchecked: Check = { state: 'unchecked' };
export const broken = (cause: string, fix: string): Check => ({
  state: 'broken',
  cause,
  mend: fix,
});

const mostNamed = 5;

function some(names: readonly string[]): string {
  const more = names.length - mostNamed;
  return names.slice(0, mostNamed).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

const upgrade = "Install or upgrade the cell's chart in this cluster, with helm upgrade --install.";

/** Where to look if a process does not answer. */
function processFix({ host, lease }: Evidence['entry']): string {
  const cause =
    host === 'worker'
      ? 'It is down, or cannot reach the cell'
      : 'It is down, or does not hold the Lease';
  return `${cause}. Run: kubectl -n ${lease.namespace} logs deployment/${lease.name}-controller`;
}

const isReached = ({ findings }: Evidence): boolean =>
  findings !== undefined && findings.unreachable === undefined;

function crds(evidence: Evidence): Check {
  const missing = evidence.findings?.missingKinds ?? [];
  if (missing.length > 0)
    return broken(
      `The cluster lacks the CRD of ${some(missing)}.`,
      `${upgrade} Another project's CRD comes with that project.`,
    );
  return isReached(evidence) ? ok : unchecked;
}

function rbac(evidence: Evidence): Check {
  const { findings: { denied = [] } = {}, deniedToWatcher = [] } = evidence;
  if (denied.length > 0) return broken(`The functions may not ${some(denied)}.`, upgrade);
  if (deniedToWatcher.length > 0)
    return broken(`The watcher may not ${some(deniedToWatcher)}.`, upgrade);
  return isReached(evidence) ? ok : unchecked;
}

function watcher(evidence: Evidence): Check {
  const { inside } = evidence;
  const { lease } = evidence.entry;
  if (inside?.heartbeat?.isLate === false) return ok;
  if (inside && evidence.entry.host !== 'lambda') {
    const since = inside.heartbeat ? ` since ${inside.heartbeat.time}` : '';
    return broken(
      `No heartbeat has come from the cluster's process${since}.`,
      processFix(evidence.entry),
    );
  }
  // A heartbeat needs every link up to the API server.
  if (!inside || rbac(evidence) !== ok) return unchecked;
  return broken(
    inside.heartbeat
      ? `No heartbeat has come since ${inside.heartbeat.time}, though the function works.`
      : 'No heartbeat has ever come, though the function works.',
    `The watcher is down, or cannot send to this cell's queue. Run: kubectl -n ${lease.namespace} logs deployment/${lease.name}-watcher`,
  );
}

function queue({ queueFault }: Evidence): Check {
  return queueFault === undefined
    ? ok
    : broken(
        queueFault,
        'If the queue is gone, remove the cluster from the cell, deploy, and add it again.',
      );
}

function fn({ entry, findings, queueFault, ledgerFault, inside }: Evidence): Check {
  const suspension = suspensionOf(entry.orders);
  if (suspension)
    return broken(
      `The cluster is suspended ${signature(suspension)}.`,
      `Run: outrigger resume --cluster ${entry.name}`,
    );
  if (ledgerFault !== undefined)
    return broken(
      ledgerFault,
      'The functions cannot work without the ledger. Create the table again, empty. Outrigger then refills it.',
    );
  if (findings) return ok;
  if (queueFault !== undefined || !inside) return unchecked;
  if (entry.host !== 'lambda')
    return broken("The cluster's process did not answer a probe.", processFix(entry));
  return broken(
    'The queue took a probe, and reconcile did not answer it.',
    "Check that the queue's event source mapping is enabled, and that reconcile neither crashes nor is throttled. A long backlog can also cause this.",
  );
}

function reach(evidence: Evidence): Check {
  const { findings, inside } = evidence;
  const { access } = evidence.entry;
  if (findings?.unreachable === undefined) {
    if (findings || inside || queue(evidence) !== ok) return findings ? ok : unchecked;
    return broken(
      'Neither the function nor this machine has an answer from the API server.',
      'See whether the cluster is up, and whether it is overloaded.',
    );
  }
  if (findings.unreachable === slowServer)
    return broken(
      `${slowServer}.`,
      "Look at the API server's load, and at what Priority and Fairness queues or rejects. If the functions cause it, lower the cluster's maxConcurrency.",
    );
  if (findings.unreachable === otherHolder)
    return broken(
      `${otherHolder}.`,
      'If a standalone process serves this cluster, run doctor with --standalone. If you have just stopped one, wait two minutes for the cell to take the cluster back.',
    );
  const fix = inside ? reachFix(access) : 'See whether the cluster is up.';
  return broken(`${findings.unreachable}.`, fix);
}

function reachFix(access: Evidence['entry']['access']): string {
  if (!access || access.type === 'worker')
    return "Check the network policies of the process's Pod.";
  const login =
    access.type === 'eks'
      ? `the access entry of ${access.roleArn}`
      : `the kubeconfig in the secret ${access.secretId}`;
  return `This machine reaches it, so check the function's network, and ${login}.`;
}

/** Whether the refusals are more than some tenants' own mistakes. */
function isClusterWide(refused: Objects, all: Objects, { grants }: Evidence['entry']): boolean {
  const namespaces = new Set(refused.map(({ namespace }) => namespace));
  const isAnySynced = all.some(
    ({ kind, ready }) => ready === 'True' && syncKinds.some((each) => each.kind === kind),
  );
  return (
    (grants?.length === 0 && refused.some(({ reason }) => reason === 'Forbidden')) ||
    refused.some(({ kind }) => /^Cluster(ExternalBackend|SecretStore)$/.test(kind)) ||
    (namespaces.size > 1 && !isAnySynced)
  );
}

function grants({ inside, entry }: Evidence): Check {
  if (!inside?.objects) return unchecked;
  const refused = inside.objects.filter(
    ({ reason }) => reason === 'Forbidden' || reason === 'AccessDenied',
  );
  const [first] = refused;
  if (!first) return ok;
  const names = refused.map(({ kind, namespace, name }) =>
    objectText({ kind, metadata: { namespace, name } }),
  );
  const cause = `${some(names)}: ${first.message}`;
  if (!isClusterWide(refused, inside.objects, entry)) return { state: 'ok', note: cause };
  const fix =
    first.reason === 'Forbidden'
      ? 'Add the grant to the cluster, and deploy. To print the grants that are needed, run: outrigger import --from-cluster -A --grants'
      : "The grant is there, and the backend refuses: check the key's own policy, its KMS key, and the role's trust.";
  return broken(cause, fix);
}

/** In the order of the path. */
export const links = [
  'crds',
  'rbac',
  'watcher',
  'queue',
  'function',
  'reach',
  'grants',
  'events',
] as const;
export type Link = (typeof links)[number];

export const checks = { crds, rbac, watcher, queue, function: fn, reach, grants };
