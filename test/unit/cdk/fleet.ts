import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { Validations } from 'aws-cdk-lib';
import { Alarm } from 'aws-cdk-lib/aws-cloudwatch';
import { Queue } from 'aws-cdk-lib/aws-sqs';
import { AwsSolutionsChecks } from 'cdk-nag';
import { readConfig } from '../../../cdk/app/config.ts';
import { defineStacks } from '../../../cdk/app/stacks.ts';
import { Deployment, newApp } from '../../support/aws/deployment.ts';
import { allows } from '../../support/aws/iam.ts';

function configOf(text) {
  const file = join(process.env.OUTRIGGER_TEST_SCRATCH, 'outrigger.yaml');
  writeFileSync(file, text);
  return readConfig(file);
}

function appOf(config) {
  const app = newApp();
  defineStacks(app, config);
  return app;
}

const range = (length) => Array.from({ length }, (_, index) => index);
const sizeOf = (document) => JSON.stringify(document).length;

export default function fleet() {
  test('keeps the leading zeros of an account, and names the place of a mistake', () => {
    expect(configOf('account: 012345678901\nclusters: {}').account).toBe('012345678901');
    expect(() => configOf('clusters:\n  east:\n    grant: []')).toThrow(/"grant"\n.*clusters.east/);
    expect(() => configOf('# nothing')).toThrow('is empty');
    expect(() => configOf('name:\nclusters: {}')).toThrow('A name starts with a letter');
    expect(() => configOf('clusters: [')).toThrow(/Cannot read .*outrigger.yaml: .* line 1/);
    expect(() => appOf(configOf('clusters: { east: { region: us-east-1 } }'))).toThrow(
      'Add it to `spokes`: {"region":"us-east-1"}',
    );
    expect(() => appOf(configOf('spokes: [region: us-east-1]\nclusters: {}'))).toThrow(
      "give the cell's own `account` and `region`",
    );
  });

  test("keeps a spoke's stack when its last cluster goes, apart from that of a namesake cell", () => {
    const stacksFrom = (region) =>
      appOf(
        configOf(
          `{account: 111111111111, region: ${region}, spokes: [region: us-east-1], clusters: {}}`,
        ),
      ).node.children.flatMap(({ stackName }) => stackName ?? []);
    expect([stacksFrom('eu-west-1'), stacksFrom('eu-west-2')]).toEqual([
      ['outrigger', 'outrigger-spoke-of-111111111111-eu-west-1'],
      ['outrigger', 'outrigger-spoke-of-111111111111-eu-west-2'],
    ]);
  });

  test("says what an imported key's policy needs, in statements that can be pasted", () => {
    const { messages } = appOf(readConfig('examples/fleet.yaml'))
      .synth()
      .getStackByName('platform');
    const needed = messages.map(({ entry }) => JSON.parse(/\{.*\}/.exec(entry.data)[0]));
    expect(needed.map(({ Principal }) => Principal)).toEqual([
      { Service: 'events.amazonaws.com' },
      { Service: 'logs.eu-west-1.amazonaws.com' },
      { AWS: 'arn:aws:iam::222222222222:root' },
    ]);
  });

  test('registers a hub, and a delay and a cap in seconds, and has a runbook entry for each alarm', () => {
    const clusters = `
      plain: { hub: true }
      staged: { propagationDelay: 1h30m, deletionCap: { count: 0 }, settings: { v: 1.10, id: 007 } }`;
    const app = appOf(configOf(`clusters: ${clusters}`));
    const all = new Deployment(app);
    expect(all.entries.at(-1).settings).toEqual({ id: '007', v: '1.10' });
    expect(all.entries.map((each) => [each.propagationDelay, each.deletionCap])).toEqual([
      [undefined, undefined],
      [5400, { count: 0, windowSeconds: 3600 }],
    ]);
    expect(all.entries.map(({ hub }) => hub)).toEqual([true, undefined]);
    const runbook = readFileSync('docs/reference/operations.md', 'utf8');
    const alarms = app.node
      .findAll()
      .filter((each) => each instanceof Alarm)
      .map(({ node }) => node.id.replace(/^[a-z]+/, ''));
    expect(alarms).toContain('DeletionsStopped');
    expect(alarms.filter((name) => !runbook.includes(`\n| \`${name}\``))).toEqual([]);
  });

  test("is checked by cdk-nag down to a cluster's own stack", () => {
    const app = appOf(readConfig('outrigger.yaml'));
    new Queue(
      app.node.findAll().find(({ node }) => node.id === 'Cluster-my-cluster'),
      'Careless',
    );
    const { violations } = new AwsSolutionsChecks(app).validateScope(app);
    expect(violations.map(({ ruleName }) => ruleName)).toEqual([
      'AwsSolutions-SQS3',
      'AwsSolutions-SQS4',
    ]);
  });

  describe('with 50 clusters in three accounts and 200 grants', () => {
    const accounts = ['111111111111', '222222222222', '333333333333'];
    const region = 'ap-southeast-2';
    const nameOf = (index) => `production-${region}-payments-platform-${index}`;
    const grantOf = (team) => ({
      namespaces: [`team-${team}`, `team-${team}-*`],
      secretsManager: [`teams/team-${team}/\${namespace}/*`, `shared/service-${team}/database`],
      parameterStore: [`/teams/team-${team}/*`],
      kmsKeys: [
        `arn:aws:kms:${region}:${accounts[0]}:key/11111111-2222-3333-4444-555555555${100 + team}`,
      ],
    });
    // A quarter of the grants are the first cluster's, so that they do not fit one policy.
    const teamsOf = (index) =>
      index === 0 ? range(53) : range(3).map((each) => 50 + 3 * index + each);
    let all;

    beforeAll(() => {
      const clusters = range(50).map((index) => [
        nameOf(index),
        { account: accounts[index % 3], grants: teamsOf(index).map(grantOf) },
      ]);
      const spokes = accounts.slice(1).map((account) => ({ account }));
      const config = { name: 'a-name-of-twenty-chr', account: accounts[0], region, spokes };
      const app = appOf(
        configOf(JSON.stringify({ ...config, clusters: Object.fromEntries(clusters) })),
      );
      Validations.of(app).addPlugins(new AwsSolutionsChecks(app));
      all = new Deployment(app);
    });

    test("stays within CloudFormation's limits", () => {
      expect(all.entries.flatMap(({ grants }) => grants)).toHaveLength(200);
      expect(all.entries).toHaveLength(50);
      expect(all.resources.length).toBeLessThanOrEqual(2500);
      for (const { text, Resources, Parameters = {}, Outputs = {} } of all.templates) {
        expect(text.length).toBeLessThanOrEqual(1_000_000);
        expect(Object.keys(Resources).length).toBeLessThanOrEqual(500);
        expect(Object.keys(Parameters).length).toBeLessThanOrEqual(200);
        expect(Object.keys(Outputs).length).toBeLessThanOrEqual(200);
        const ids = Object.keys({ ...Resources, ...Parameters, ...Outputs });
        expect(ids.filter((id) => !/^[A-Za-z0-9]{1,255}$/.test(id))).toEqual([]);
      }
      expect(Object.keys(all.outputs)).toHaveLength(52);
    });

    test("stays within IAM's and SQS's", () => {
      const roles = all.resources.filter(({ Type }) => Type === 'AWS::IAM::Role');
      expect(new Set(roles.map(({ arn }) => arn)).size).toBe(3 * 50 + 3 + 2);
      for (const { name, Properties } of roles) {
        const {
          RoleName = 'unnamed',
          ManagedPolicyArns = [],
          AssumeRolePolicyDocument,
        } = Properties;
        const inline = all.ofType('AWS::IAM::Policy').filter(({ Roles }) => Roles.includes(name));
        expect(RoleName).toMatch(/^[\w+=,.@-]{1,64}$/);
        expect(ManagedPolicyArns.length).toBeLessThanOrEqual(10);
        expect(sizeOf(AssumeRolePolicyDocument)).toBeLessThanOrEqual(2048);
        expect(sizeOf(inline.map(({ PolicyDocument }) => PolicyDocument))).toBeLessThanOrEqual(
          10_240,
        );
      }
      for (const { PolicyDocument } of all.ofType('AWS::IAM::ManagedPolicy'))
        expect(sizeOf(PolicyDocument)).toBeLessThanOrEqual(6144);
      for (const { PolicyDocument } of all.ofType('AWS::SQS::QueuePolicy'))
        expect(sizeOf(PolicyDocument)).toBeLessThanOrEqual(8192);
      const queues = all.ofType('AWS::SQS::Queue').map(({ QueueName }) => QueueName);
      expect(new Set(queues.filter((name) => name.length <= 80)).size).toBe(2 * 50 + 2);
    });

    test('loses no grant to the spreading over policies', () => {
      const { readerRoleArn: principal } = all.entries.find(({ name }) => name === nameOf(0));
      const statements = all.statementsOf(principal);
      const reads = (reader, team) =>
        allows(statements, {
          ...{ principal, action: 'ssm:GetParameter' },
          resource: `arn:aws:ssm:${region}:${accounts[0]}:parameter/teams/team-${team}/db`,
          context: { 'aws:PrincipalTag/outrigger-namespace': `team-${reader}` },
        });
      for (const team of teamsOf(0))
        expect([reads(team, team), reads(team + 1, team)]).toEqual([true, false]);
    });
  });
}
