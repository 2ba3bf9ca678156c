import { beforeAll, expect, test } from '@jest/globals';
import { Stack } from 'aws-cdk-lib';
import { Cell, Spoke } from 'outrigger/cdk';
import { tagContext } from '../../support/aws/aws-calls.ts';
import { Deployment, newApp } from '../../support/aws/deployment.ts';
import { actionsOf, allows } from '../../support/aws/iam.ts';

const [home, away] = ['111111111111', '222222222222'];
const region = 'eu-west-1';
const provider = `arn:aws:iam::${home}:oidc-provider/oidc.example.com`;
const role = (name, account = home) => `arn:aws:iam::${account}:role/cell_${region}_${name}`;
const secret = (name) => `arn:aws:secretsmanager:${region}:${home}:secret:${name}-AbC123`;
const workers = [
  ['own', role('worker_own')],
  ['far', role('worker_far', away)],
];

export default function worker() {
  let all, notes;
  const may = (principal, action, resource, context) =>
    allows(all.statementsOf(principal), { principal, action, resource, context });
  const admits = (resource, principal, action, context) =>
    allows(all.policyOf(resource), { principal, action, resource, context });
  const assumes = (principal, reader, cluster, namespace) => {
    const tags = { 'outrigger-cluster': cluster, 'outrigger-namespace': namespace };
    const context = { ...tagContext('RequestTag', tags), 'aws:TagKeys': Object.keys(tags) };
    return admits(reader, principal, 'sts:AssumeRole', context);
  };

  beforeAll(() => {
    const app = newApp();
    const [stack, other] = [home, away].map(
      (account) => new Stack(app, `In${account}`, { env: { account, region } }),
    );
    const cell = new Cell(stack, 'Cell', { name: 'cell' });
    const servers = ['http://vault.vault.svc:8200', 'https://vault.example.com'];
    const grants = [{ namespaces: ['*'], secretsManager: ['${cluster}/*'], servers }];
    cell.addCluster('east', { grants });
    cell.addCluster('own', { grants, worker: true, oidcProviderArn: provider });
    const clusterIn = new Spoke(other, 'Spoke', { cell });
    cell.addCluster('far', { grants, worker: true, clusterIn });
    all = new Deployment(app);
    notes = app.synth().stacks.flatMap(({ messages }) => messages.map(({ entry }) => entry.data));
  });

  test('has a cluster to which the cell has no way in, and whose queue no function reads', () => {
    expect(all.ofType('AWS::EKS::AccessEntry')).toMatchObject([{ ClusterName: 'east' }]);
    const accessRoles = all.resources.filter(({ arn }) => /:role\/.*_access_/.test(arn));
    expect(accessRoles.map(({ arn }) => arn)).toEqual([role('access_east')]);
    const fed = all.ofType('AWS::Lambda::EventSourceMapping').map((each) => each.EventSourceArn);
    expect(all.entries.filter(({ queue }) => fed.includes(queue.arn))).toMatchObject([
      { name: 'east' },
    ]);
  });

  test.each(workers)(
    "of %s may use no table or log, and no queue, alias or reader role but its cluster's",
    (own, principal) => {
      expect(actionsOf(all.statementsOf(principal)).sort()).toEqual([
        ...['lambda:InvokeFunction', 'sqs:DeleteMessage', 'sqs:ReceiveMessage'],
        ...['sts:AssumeRole', 'sts:TagSession'],
      ]);
      const gateway = `arn:aws:lambda:${region}:${home}:function:reconcile`;
      expect(may(principal, 'lambda:InvokeFunction', gateway)).toBe(false);
      for (const { name, queue, readerRoleArn } of all.entries) {
        expect([
          name,
          may(principal, 'sqs:ReceiveMessage', queue.arn),
          may(principal, 'lambda:InvokeFunction', `${gateway}:worker_cell_${name}`),
          may(principal, 'sts:AssumeRole', readerRoleArn),
          assumes(principal, readerRoleArn, name, 'shop'),
        ]).toEqual([name, ...Array(4).fill(name === own)]);
      }
    },
  );

  test("in another account is admitted by its own queue, and by no other's", () => {
    const admitted = all.entries.filter(({ queue }) =>
      admits(queue.arn, role('worker_far', away), 'sqs:ReceiveMessage'),
    );
    expect(admitted).toMatchObject([{ name: 'far' }]);
  });

  test("reads its cluster's keys and lists none, and the cell lists them and reads none", () => {
    const reader = role('reader_own');
    const can = (namespace) => {
      const tags = { 'outrigger-cluster': 'own', 'outrigger-namespace': namespace };
      const context = { ...tagContext('PrincipalTag', tags), 'aws:RequestedRegion': region };
      return {
        lists: may(reader, 'secretsmanager:ListSecrets', '*', context),
        reads: ['own/db', 'east/db'].filter((name) =>
          may(reader, 'secretsmanager:GetSecretValue', secret(name), context),
        ),
      };
    };
    expect([can('shop'), can('_listing')]).toEqual([
      { lists: false, reads: ['own/db'] },
      { lists: true, reads: [] },
    ]);
    const tagsOf = (principal) =>
      ['shop', '_listing'].filter((namespace) => assumes(principal, reader, 'own', namespace));
    expect([tagsOf(role('worker_own')), tagsOf(role('reconcile'))]).toEqual([
      ['shop'],
      ['_listing'],
    ]);
    expect(assumes(role('worker_own'), reader, 'east', 'shop')).toBe(false);
  });

  test("outside EKS logs in by its own ServiceAccount's token", () => {
    const byToken = (account) =>
      admits(role('worker_own'), provider, 'sts:AssumeRoleWithWebIdentity', {
        'oidc.example.com:sub': `system:serviceaccount:outrigger-system:${account}`,
        'oidc.example.com:aud': 'sts.amazonaws.com',
      });
    expect([byToken('outrigger-controller'), byToken('default')]).toEqual([true, false]);
    expect(JSON.parse(all.outputs.CellOwnValues)).toMatchObject({
      host: 'worker',
      aws: { roleArn: role('worker_own') },
    });
  });

  test("in EKS logs in from its own cluster, with no tags that a backend's role would have to allow", () => {
    const from = (cluster) =>
      admits(role('worker_far', away), 'pods.eks.amazonaws.com', 'sts:AssumeRole', {
        'aws:SourceArn': `arn:aws:eks:${region}:${away}:cluster/${cluster}`,
      });
    expect([from('far'), from('other')]).toEqual([true, false]);
    expect(all.ofType('AWS::EKS::PodIdentityAssociation')).toContainEqual(
      expect.objectContaining({ ServiceAccount: 'outrigger-controller', DisableSessionTags: true }),
    );
  });

  test('is called for by a note, where a cluster on Lambda is granted a Service', () => {
    expect(notes).toEqual([expect.stringMatching(/"east": vault.vault.svc is a Service.*worker/)]);
  });
}
