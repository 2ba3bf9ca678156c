import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { Stack, Validations } from 'aws-cdk-lib';
import { Alarm, Metric } from 'aws-cdk-lib/aws-cloudwatch';
import { AwsSolutionsChecks } from 'cdk-nag';
import { Cell } from 'outrigger/cdk';
import { readConfig } from '../../../cdk/app/config.ts';
import { defineStacks } from '../../../cdk/app/stacks.ts';
import { Deployment, newApp } from '../../support/aws/deployment.ts';
import { allows } from '../../support/aws/iam.ts';

function appOf(waves) {
  const file = join(process.env.OUTRIGGER_TEST_SCRATCH, 'waves.yaml');
  const clusters = 'clusters: { staging: {}, production: {} }';
  writeFileSync(
    file,
    waves ? `${clusters}\noptionalControllers: [rollout]\nwaves: ${waves}` : clusters,
  );
  const app = newApp();
  defineStacks(app, readConfig(file));
  Validations.of(app).addPlugins(new AwsSolutionsChecks(app));
  return app;
}

const alarmIn = (stack) =>
  new Alarm(stack, 'Errors', {
    metric: new Metric({ namespace: 'Shop', metricName: 'errors' }),
    ...{ threshold: 1, evaluationPeriods: 1 },
  });

const names = (length) => Array.from({ length }, (_, index) => `name-${index}`);
const first = (wave) => ({ order: [{ clusters: ['a'], ...wave }] });
const excepting = (keys) => ({ ...first(), exceptions: [{ keys, order: [] }] });

export default function waves() {
  let plain, waved;
  beforeAll(() => {
    plain = new Deployment(appOf());
    waved = new Deployment(
      appOf(`
      order:
        - { clusters: [staging], bake: 1h, alarms: [errors] }
        - clusters: [production]
      exceptions:
        - { keys: ['shared/tls/*'], order: [] }`),
    );
  });

  test("are in every cluster's entry, with their defaults and the usual order last", () => {
    const waves = [
      { clusters: ['staging'], bakeSeconds: 3600, alarms: ['errors'] },
      { clusters: ['production'], bakeSeconds: 600, alarms: [] },
    ];
    const orders = [
      { keys: ['shared/tls/*'], waves: [] },
      { keys: ['*'], waves },
    ];
    const plan = { orders, timeoutSeconds: 600, autoRollback: false };
    expect(waved.entries.map((each) => each.waves)).toEqual([plan, plan]);
    expect(plain.entries.map((each) => each.waves)).toEqual([undefined, undefined]);
  });

  test('alone let reconcile read alarms and publish its own events, and bring one alarm', () => {
    const rightsIn = (cell) => {
      const principal = cell.functionNamed('reconcile').Role;
      const may = (action, resource, context) =>
        allows(cell.statementsOf(principal), { principal, action, resource, context });
      const publish = (bus, source) =>
        may('events:PutEvents', `arn:aws:events:us-east-1:123456789012:event-bus/${bus}`, {
          'events:source': source,
        });
      return [
        ...[may('cloudwatch:DescribeAlarms', '*'), publish('default', 'outrigger')],
        ...[publish('default', 'shop'), publish('other', 'outrigger')],
      ];
    };
    expect([rightsIn(waved), rightsIn(plain)]).toEqual([
      [true, true, false, false],
      Array(4).fill(false),
    ]);
    const metricsIn = (cell) =>
      new Set(cell.ofType('AWS::CloudWatch::Alarm').map(({ MetricName }) => MetricName));
    expect([...metricsIn(waved).difference(metricsIn(plain))]).toEqual(['rollouts_stopped_total']);
  });

  test("let nobody delete a rollout's record or a cluster's version", () => {
    const principal = waved.functionNamed('reconcile').Role;
    const resource = waved.resources.find(({ name }) => name === 'outrigger-state').arn;
    const mayDelete = (partition) =>
      allows(waved.statementsOf(principal), {
        ...{ principal, resource, action: 'dynamodb:BatchWriteItem' },
        context: { 'dynamodb:LeadingKeys': [partition] },
      });
    expect(['rollouts-in-flight', 'rollout#a', 'stage#a#b'].map(mayDelete)).toEqual([
      true,
      false,
      false,
    ]);
  });

  test('take the name of an alarm that is made in the same stack', () => {
    const app = newApp();
    const stack = new Stack(app, 'Any');
    const waves = { ...first({ alarms: [alarmIn(stack).alarmName] }), autoRollback: true };
    new Cell(stack, 'Cell', { optionalControllers: ['rollout'], waves }).addCluster('a');
    expect(new Deployment(app).entries[0].waves).toMatchObject({
      orders: [{ waves: [{ alarms: [expect.stringContaining('Any-Errors')] }] }],
      autoRollback: true,
    });
  });

  test.each([
    ['Name a cluster', () => first({ clusters: [] })],
    ['"a" is named twice', () => ({ order: [{ clusters: ['a'] }, { clusters: ['b', 'a'] }] })],
    ['such as 30m', () => first({ bake: '10' })],
    ['Give more than 0', () => ({ ...first(), timeout: '0s' })],
    ['Unrecognized key: "alarm"', () => first({ alarm: ['errors'] })],
    ['up to 100 alarms', () => first({ alarms: names(101) })],
    [
      'name, not its ARN',
      () => first({ alarms: ['arn:aws:cloudwatch:eu-west-1:111111111111:alarm:a'] }),
    ],
    ['use alarmName', (stack) => first({ alarms: [alarmIn(stack).alarmArn] })],
    ['Name a key', () => excepting([])],
    ['cannot be expanded here', () => excepting(['teams/${namespace}/*'])],
    ['has room for 50000', () => excepting(names(5000))],
    ['Neither `order` nor an exception has a wave', () => ({ order: [] })],
    ['add it to `optionalControllers`', () => first()],
  ])('are refused with: %s', (message, wavesIn) => {
    const stack = new Stack(newApp(), 'Any');
    expect(() => new Cell(stack, 'Cell', { waves: wavesIn(stack) })).toThrow(message);
  });

  test('are refused if any order names a cluster that the cell lacks', () => {
    expect(() =>
      appOf('{ order: [], exceptions: [{ keys: [a], order: [clusters: [stage]] }] }'),
    ).toThrow('"stage", which the cell does not have. It has: staging, production.');
  });
}
