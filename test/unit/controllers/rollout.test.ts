import { expect, test } from '@jest/globals';
import { runController } from 'outrigger/testing';
import { certificatesIn } from '../../../src/controllers/ca-injection/bundle.ts';
import { workloadControllers } from '../../../src/controllers/rollout/index.ts';
import { childManagerOf } from '../../../src/shared/runtime/reconcile/field-managers.ts';
import { watchList } from '../../../src/tools/build/access.ts';
import app from '../../fixtures/apply-app.ts';
import { certificate } from '../../support/certificates.ts';

const fromEnv = (name, optional) => ({
  containers: [{ envFrom: [{ secretRef: { name, optional } }] }],
});

/** A Deployment through many passes. `at` gives whether a reconcile at that second rolled it. */
function deployment(pod) {
  let now = 0;
  const [controller] = workloadControllers({ now: () => now * 1000 }, 5);
  const manager = childManagerOf(controller.name, {
    group: 'apps',
    kind: 'Deployment',
    namespace: 'default',
    name: 'd',
  });
  const fieldsV1 = {
    'f:metadata': { 'f:annotations': { 'f:outrigger.dev/rollout-baseline': {} } },
  };
  const managedFields = [{ manager, operation: 'Apply', fieldsV1 }];
  const metadata = { name: 'd', labels: { 'outrigger.dev/rollout': 'true' }, managedFields };
  const template = { spec: pod };
  const self = {
    metadata,
    template,
    async at(second, contents) {
      now = second;
      const objects = Object.entries(contents).flatMap(([name, value]) =>
        ['Secret', 'ConfigMap'].map((kind) => ({
          apiVersion: 'v1',
          kind,
          metadata: { name },
          data: { value },
        })),
      );
      const {
        patches: [patch],
        after,
      } = await runController(controller, { metadata, spec: { template } }, { objects });
      const before = JSON.stringify(template.metadata);
      self.after = after;
      metadata.annotations = patch.metadata.annotations;
      template.metadata = patch.spec?.template.metadata ?? template.metadata;
      return JSON.stringify(template.metadata) !== before;
    },
    async rolls(...steps) {
      const seconds = [];
      for (const [second, contents] of steps)
        if (await self.at(second, contents)) seconds.push(second);
      return seconds;
    },
  };
  return self;
}

const both = { name: 'a', key: 'k' };
test.each([
  [
    'env, of a Secret',
    { containers: [{ env: [{ value: 'x' }, { valueFrom: { secretKeyRef: both } }] }] },
  ],
  ['env, of a ConfigMap', { containers: [{ env: [{ valueFrom: { configMapKeyRef: both } }] }] }],
  ['envFrom, of a Secret', fromEnv('a')],
  ["an init container's envFrom", { initContainers: [{ envFrom: [{ configMapRef: both }] }] }],
  ["a Secret's volume", { volumes: [{ emptyDir: {} }, { secret: { secretName: 'a' } }] }],
  ["a ConfigMap's volume", { volumes: [{ configMap: both }] }],
  [
    'a projection',
    { volumes: [{ projected: { sources: [{ downwardAPI: {} }, { secret: both }] } }] },
  ],
])('a change of what is used by %s rolls, and of anything else does not', async (_, pod) => {
  const steps = [
    [0, { a: '1', b: '1' }],
    [10, { a: '1', b: '2' }],
    [20, { a: '1' }],
    [30, { a: '2' }],
    [35, { a: '2' }],
    [99, { a: '2' }],
  ];
  expect(await deployment(pod).rolls(...steps)).toEqual([35]);
});

test.each([
  [
    'changes close together give one roll, after the last',
    [
      [0, '1'],
      [10, '2'],
      [13, '3'],
      [15, '3'],
      [18, '3'],
      [30, '3'],
    ],
    [18],
  ],
  [
    'a change that is undone in time gives none',
    [
      [0, '1'],
      [10, '2'],
      [12, '1'],
      [30, '1'],
    ],
    [],
  ],
  [
    'old content that comes back rolls again',
    [
      [0, '1'],
      [10, '2'],
      [15, '2'],
      [20, '1'],
      [25, '1'],
      [30, '2'],
      [35, '2'],
    ],
    [15, 25, 35],
  ],
  [
    'a source that never rests rolls after a minute',
    Array.from({ length: 18 }, (_, index) => [4 * index, `${index}`]),
    [64],
  ],
  [
    'a deletion rolls nothing, nor does the same content coming back',
    [[0, '1'], [10], [20], [30, '1'], [40, '1']],
    [],
  ],
  ['other content coming back does', [[0, '1'], [10], [30, '2'], [40, '2']], [40]],
  ['a source that the Pods were waiting for rolls nothing', [[0], [10, '1'], [20, '1']], []],
])('%s', async (_, steps, expected) => {
  const contents = steps.map(([second, a]) => [second, a ? { a } : {}]);
  expect(await deployment(fromEnv('a')).rolls(...contents)).toEqual(expected);
});

test('an optional source that appears rolls, after the wait that the reconcile asks for', async () => {
  const it = deployment(fromEnv('a', true));
  expect(await it.rolls([0, {}], [10, { a: '1' }], [12, { a: '1' }])).toEqual([]);
  expect(it.after).toBe(3);
  expect(await it.at(15, { a: '1' })).toBe(true);
});

test('an optional source that was gone at the last roll rolls when it is back', async () => {
  const it = deployment({ ...fromEnv('o', true), volumes: [{ configMap: { name: 'a' } }] });
  const back = { a: '2', o: '1' };
  expect(
    await it.rolls(
      [0, { a: '1', o: '1' }],
      [10, { a: '2' }],
      [15, { a: '2' }],
      [20, back],
      [25, back],
    ),
  ).toEqual([15, 25]);
});

test('a new template stands in for the roll only if the content was seen before it', async () => {
  const it = deployment(fromEnv('a'));
  await it.rolls([0, { a: '1' }], [10, { a: '2' }]);
  it.template.spec = { ...fromEnv('a'), hostname: 'second' };
  expect(await it.rolls([11, { a: '2' }], [20, { a: '2' }])).toEqual([]);
  it.template.spec = { ...fromEnv('a'), hostname: 'third' };
  expect(await it.rolls([30, { a: '3' }], [35, { a: '3' }])).toEqual([35]);
});

test('a roll waits for a missing source, without which no new Pod would start', async () => {
  const it = deployment({ ...fromEnv('a'), volumes: [{ configMap: { name: 'b' } }] });
  const back = { a: '2', b: '1' };
  expect(
    await it.rolls(
      [0, { a: '1', b: '1' }],
      [10, { a: '2' }],
      [20, { a: '2' }],
      [30, back],
      [35, back],
    ),
  ).toEqual([35]);
});

test('another source in the template, or a damaged baseline, rolls nothing', async () => {
  const it = deployment(fromEnv('a'));
  const contents = { a: '1', b: '2' };
  await it.at(0, contents);
  it.template.spec = fromEnv('b');
  expect(await it.rolls([10, contents], [20, contents])).toEqual([]);
  it.metadata.annotations = { 'outrigger.dev/rollout-baseline': '{' };
  expect(
    await it.rolls([30, contents], [40, contents], [50, { b: '3' }], [60, { b: '3' }]),
  ).toEqual([60]);
});

test('only labelled workloads are watched, unless another controller needs the rest', () => {
  const selectors = Object.fromEntries(
    watchList(app).map(({ kind, labelSelector }) => [kind, labelSelector]),
  );
  expect(selectors).toMatchObject({
    StatefulSet: 'outrigger.dev/rollout=true',
    Deployment: undefined,
  });
});

test('of a CA bundle, the certificates are injected and nothing else', async () => {
  const [{ cert, key }, other] = await Promise.all([certificate(), certificate()]);
  const two = cert + other.cert;
  for (const clean of [cert, cert.trimEnd(), two]) expect(certificatesIn(clean)).toBe(clean);
  const saved = [two.replaceAll('\n', '\r\n'), `# Root\n${cert}\npassword\n${other.cert}`];
  for (const text of saved) expect(certificatesIn(text)).toBe(two);
  const forged = key.replaceAll('PRIVATE KEY', 'CERTIFICATE');
  for (const text of [
    '',
    'text',
    key,
    cert + key,
    forged,
    cert + forged,
    cert + cert.slice(0, 99),
    btoa(cert),
  ])
    expect(certificatesIn(text)).toBeUndefined();
});
