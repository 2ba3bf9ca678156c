import { CfnOutput, CustomResource, Duration, Stack } from 'aws-cdk-lib';
import { queueSettings, type Registration } from '../../src/tools/build/infrastructure.ts';
import { Inbox } from '../inbox.ts';
import type { CellParts } from '../parts.ts';
import { withoutKmsKeys } from './grants.ts';
import type { ClusterPlan } from './plan.ts';
import type { RegisteredCluster } from './props.ts';
import { createWatcherRole, createAccessRole, createReaderRole } from './roles.ts';

export function createCluster(cell: CellParts, plan: ClusterPlan): RegisteredCluster {
  const { home, names, encryption, functions } = cell;
  const { name, grants, installation } = plan;
  const stack = home.stackOf(name);
  const inbox = new Inbox(stack, 'Inbox', {
    names: names.queues(name),
    settings: queueSettings.cluster,
    key: encryption.key,
  });
  inbox.feed(functions.reconcile, plan.maxConcurrency);
  cell.monitorCluster(stack, name);

  const { queue, deadLetters } = inbox;
  const watcherRoleArn = createWatcherRole(cell, plan, queue);
  const entry: Registration = {
    v: 1,
    name,
    // The functions have no use for the keys, and a spoke's stack may be the only one to know them.
    grants: grants.map(withoutKmsKeys),
    revision: cell.app.revision,
    lease: installation,
    hub: plan.hub,
    ...plan.rolloutPolicy,
    queue: { arn: queue.queueArn, url: queue.queueUrl, deadLetterUrl: deadLetters.queueUrl },
    access: createAccessRole(cell, plan),
    readerRoleArn: createReaderRole(cell, plan),
  };
  const others = [...stack.node.children];
  const registration = new CustomResource(stack, 'Entry', {
    resourceType: 'Custom::OutriggerCluster',
    serviceToken: functions.register.functionArn,
    serviceTimeout: Duration.minutes(5),
    properties: { Cluster: name, Entry: stack.toJsonString(entry) },
  });
  // So the functions act on a cluster only while its queue, and those of its roles that are here, stand.
  registration.node.addDependency(...others);

  const chartValues = Stack.of(home.scope).toJsonString({
    ...installation,
    queueUrl: queue.queueUrl,
    // Also where they are the defaults, or an upgrade that reuses values would keep the old ones.
    aws: { region: home.region, roleArn: plan.oidcProviderArn === undefined ? '' : watcherRoleArn },
    functions: { createServiceAccount: 'kubeconfig' in plan.reach },
  });
  new CfnOutput(home.scope, `Values-${name}`, {
    key: outputName(cell, name),
    description: `The Helm values of the cluster ${name}`,
    value: chartValues,
  });
  return { readerRoleArn: entry.readerRoleArn, chartValues };
}

/** Such as `CellProdEuValues`. It may hold only letters and digits, and `a-1` must differ from `a1`. */
function outputName({ home }: CellParts, cluster: string): string {
  const { scopes } = home.scope.node;
  const path = scopes.slice(scopes.indexOf(Stack.of(home.scope)) + 1).map(({ node }) => node.id);
  const words = cluster
    .split('-')
    .map((word, index) => (index > 0 && !/^[a-z]/.test(word) ? `N${word}` : word));
  return [...path, ...words, 'Values']
    .map((word) => word.replace(/^./, (first) => first.toUpperCase()))
    .join('')
    .replace(/[^A-Za-z0-9]/g, '');
}
