import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { defineApp, defineKind } from 'outrigger';
import { ClusterRole, ConfigMap, Deployment, Namespace, Secret } from 'outrigger/kinds';
import * as z from 'zod';
import { Greeting, greetings } from '../../../examples/minimal.ts';
import { accessOf, watchList } from '../../../src/tools/build/access.ts';

const appOf = (...changes) =>
  defineApp({
    controllers: changes.map((change, index) => ({ name: `c${index}`, kind: Greeting, ...change })),
  });

const index = () => ({ name: 'i', kind: ConfigMap, keys: () => [] });

test.each([
  [
    'two controllers of one name',
    [{ name: 'a' }, { name: 'a', kind: Secret }],
    'Two controllers are named "a"',
  ],
  ['a name that cannot name a finalizer', [{ name: 'My Widget' }], '"My Widget"'],
  [
    'two controllers with one condition',
    [{ condition: 'C1Ready' }, {}],
    'keep the condition C1Ready',
  ],
  [
    'a summary as the condition of one among several',
    [{ condition: 'Ready' }, {}],
    'Ready sums up',
  ],
  ['a condition of two words', [{ condition: 'All well' }], 'must be one word'],
  [
    'a cluster-scoped child that is not allowed',
    [{ owns: [ClusterRole] }],
    '`allowClusterScoped` to own clusterroles',
  ],
  [
    'a kind with two definitions',
    [{ reads: [{ ...Greeting, definition: undefined }] }],
    'Greeting is defined twice',
  ],
  ['two indexes of one name', [{ reads: [index(), index()] }], 'Two indexes of ConfigMap'],
])('an app refuses %s', (_, controllers, cause) => {
  expect(() => appOf(...controllers)).toThrow(cause);
});

test('a kind refuses a status field that the runtime keeps', () => {
  const options = { apiVersion: 'a.b/v1', kind: 'A', plural: 'as', spec: z.object({}) };
  expect(() => defineKind({ ...options, status: z.object({ conditions: z.string() }) })).toThrow(
    'status.conditions of A',
  );
});

function rightsOf(controller, reach = 'clusterWide') {
  const rules = accessOf(appOf(controller))[reach].functions;
  return Object.fromEntries(rules.map(({ resources, verbs }) => [resources, verbs.join(' ')]));
}

test('the functions get no right that the declarations do not call for', () => {
  const events = 'create';
  expect(rightsOf(greetings)).toEqual({
    greetings: 'get list',
    'greetings/status': 'patch',
    'greetings/finalizers': 'update',
    configmaps: 'get list create patch delete',
    events,
  });
  expect(
    rightsOf({
      kind: Deployment,
      reads: [Secret],
      writes: [{ kind: Namespace, verbs: ['patch'] }],
    }),
  ).toEqual({
    deployments: 'get list',
    secrets: 'get list',
    namespaces: 'get list patch',
    events,
  });
  expect(rightsOf({ kind: Deployment, condition: 'Seen' })).toEqual({
    deployments: 'get list',
    'deployments/status': 'patch',
    events,
  });
});

test('confined to namespaces, the functions get nothing for what is cluster-scoped', () => {
  expect(rightsOf({ kind: Deployment, reads: [Namespace] }, 'confined')).toEqual({
    deployments: 'get list',
    events: 'create',
  });
  expect(rightsOf({ kind: Namespace, reads: [Secret] }, 'confined')).toEqual({ events: 'create' });
});

test.each([
  ['stays in the namespace', { owns: [ConfigMap] }, ['greetings']],
  ['may cross namespaces', { allowCrossNamespace: true }, []],
  ['may own what is cluster-scoped', { allowClusterScoped: true }, []],
  ['writes what is cluster-scoped', { writes: [{ kind: Namespace, verbs: ['patch'] }] }, []],
  ['has rules of its own', { extraRules: [{ resources: ['roles'], verbs: ['bind'] }] }, []],
])(
  'the role `edit` covers a kind only if that lends no reach: a controller that %s',
  (_, controller, kinds) => {
    const { edit } = accessOf(appOf(controller)).userRoles;
    expect(edit.flatMap(({ resources }) => resources)).toEqual(kinds);
  },
);

test('a kind that is only written is not watched', () => {
  const app = appOf({ reads: [index()], writes: [{ kind: Secret, verbs: ['create'] }] });
  expect(watchList(app).map(({ kind }) => kind)).toEqual(['Greeting', 'ConfigMap']);
});

test('the minimal example has at most 25 lines of code', () => {
  const lines = readFileSync('examples/minimal.ts', 'utf8').split('\n');
  expect(lines.filter((line) => !/^\s*(\/\/|$)/.test(line)).length).toBeLessThanOrEqual(25);
});
