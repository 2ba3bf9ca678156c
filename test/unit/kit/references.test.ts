// The numbered rows are the cases of Crossplane's resolver. "Better" marks where ours differs on purpose.
import { describe, expect, test } from '@jest/globals';
import * as kit from 'outrigger';
import { ConfigMap, Namespace } from 'outrigger/kinds';
import * as z from 'zod';

const { externalName, fieldAt, referenceValue, resolveReference, resolveReferences } = kit;
const [always, optional] = [{ resolve: 'Always' }, { resolution: 'Optional' }];
const owned = (uid) => ({ ownerReferences: [{ uid: 'other' }, { uid, controller: true }] });
const target = (name, value, more) => ({
  metadata: {
    name,
    namespace: 'home',
    annotations: value && { 'crossplane.io/external-name': value },
    ...more,
  },
});
const picked = (name, namespace = 'home') => ({ name, namespace });
const broken = new Error('403');

/** `world` is what the cluster holds, in the order of a list, or the error of any read. */
async function outcomeOf(resolve, request, world, metadata) {
  const inReach = (namespace) => {
    if (world === broken) throw broken;
    return world.filter(
      (each) => (namespace ?? each.metadata.namespace) === each.metadata.namespace,
    );
  };
  const reader = {
    get: async (_, { name, namespace }) =>
      inReach(namespace).find((each) => each.metadata.name === name),
    list: async (_, { namespace, labelSelector: { matchLabels = {} } }) =>
      inReach(namespace).filter((each) =>
        Object.entries(matchLabels).every(([key, value]) => each.metadata.labels?.[key] === value),
      ),
  };
  const from = { metadata: { name: 'from', namespace: 'home', ...metadata } };
  const before = structuredClone(request);
  const outcome = await resolve(reader, from, {
    to: ConfigMap,
    extract: externalName,
    ...request,
  }).catch((error) => error.reason ?? error);
  expect(request).toEqual(before);
  return outcome;
}

const a = { name: 'a' };
const [notFound, notReady] = ['ReferenceNotFound', 'ReferenceNotReady'];
const [av, bv] = [target('a', 'va'), target('b', 'vb')];

// Those that hold for one value and for a list alike. A result with no read is shown by `broken`.
const common = [
  [
    '1: a referrer that is being deleted reads nothing',
    { value: 'old', reference: a, selector: { policy: always } },
    broken,
    { value: 'old', reference: a },
    { deletionTimestamp: 't' },
  ],
  [
    '2: with no reference and no selector, the value stays',
    { value: 'old' },
    broken,
    { value: 'old' },
  ],
  [
    '3: a value that is set stays',
    { value: 'old', reference: a, selector: {} },
    broken,
    { value: 'old', reference: a },
  ],
  [
    '4: Always reads a reference again',
    { value: 'old', reference: { ...a, policy: always } },
    [av],
    { value: 'va', reference: { ...a, policy: always } },
  ],
  [
    "5: a selector's policy masks the reference's",
    { value: 'old', reference: { ...a, policy: always }, selector: {} },
    broken,
    { value: 'old', reference: { ...a, policy: always } },
  ],
  [
    '6: an Always selector selects again',
    { value: 'old', reference: a, selector: { policy: always } },
    [bv],
    { value: 'vb', reference: picked('b') },
  ],
  [
    '7: a reference wins over a selector',
    { reference: { name: 'b' }, selector: {} },
    [av, bv],
    { value: 'vb', reference: { name: 'b' } },
  ],
  [
    '10: a read that fails is a failure, even if Optional',
    { reference: { ...a, policy: optional } },
    broken,
    broken,
  ],
  ['13: so is a list that fails', { selector: { policy: optional } }, broken, broken],
  [
    '17: matchControllerRef takes the same controller',
    { selector: { matchControllerRef: true } },
    [av, target('b', 'vb', owned('1')), target('c', 'vc', owned('2'))],
    { value: 'vc', reference: picked('c') },
    owned('2'),
  ],
  [
    '17: and nothing if the referrer has none',
    { selector: { matchControllerRef: true } },
    [av],
    notFound,
  ],
  [
    '18: no labels match all, what is being deleted too',
    { selector: { matchLabels: {}, matchControllerRef: false } },
    [target('a', 'va', { deletionTimestamp: 't' })],
    { value: 'va', reference: picked('a') },
  ],
];

describe('one reference, row', () => {
  test.each([
    ...common,
    [
      '8: a reference keeps its policy',
      { reference: { ...a, policy: optional } },
      [av],
      { value: 'va', reference: { ...a, policy: optional } },
    ],
    ['9: a missing target is a fault', { reference: a }, [bv], notFound],
    [
      '9, better: unless Optional, and the reference is kept',
      { reference: { ...a, policy: optional } },
      [],
      { value: '', reference: { ...a, policy: optional } },
    ],
    ['11: an empty value is a fault', { reference: a }, [target('a')], notReady],
    [
      '11: unless Optional',
      { reference: { ...a, policy: optional } },
      [target('a')],
      { value: '', reference: { ...a, policy: optional } },
    ],
    [
      '12, better: Always and Optional lose the value, and not the reference',
      { value: 'old', reference: { ...a, policy: { ...always, ...optional } } },
      [],
      { value: '', reference: { ...a, policy: { ...always, ...optional } } },
    ],
    [
      '14, better: the first by name wins, and its reference has no policy',
      { selector: { policy: optional } },
      [bv, av],
      { value: 'va', reference: picked('a') },
    ],
    ['15: the second match is never tried', { selector: {} }, [target('a'), bv], notReady],
    [
      '15: not even if Optional',
      { selector: { policy: optional } },
      [target('a'), bv],
      { value: '', reference: picked('a') },
    ],
    ['16: no match is a fault', { selector: { matchLabels: { x: 'y' } } }, [av], notFound],
    ['16: unless Optional', { selector: { policy: optional } }, [], { value: '' }],
  ])('%s', async (_, request, world, ...[expected, from]) => {
    expect(await outcomeOf(resolveReference, request, world, from)).toEqual(expected);
  });
});

test('the last choice holds while it matches, under the policy of the selector', async () => {
  const pick = (world, policy) =>
    outcomeOf(resolveReference, { selector: { policy }, lastChoice: picked('b') }, world);
  expect(await pick([av, bv])).toEqual({ value: 'vb', reference: picked('b') });
  expect(await pick([av])).toEqual({ value: 'va', reference: picked('a') });
  expect(await pick([av, target('b')], optional)).toEqual({ value: '', reference: picked('b') });
});

describe('a list of references, row', () => {
  const asList = (each) => {
    if (typeof each === 'string' || each === broken) return each;
    const { value, reference, ...rest } = each;
    return { ...rest, values: [value ?? []].flat(), references: [reference ?? []].flat() };
  };
  const refs = (...names) =>
    names.map((name) => (name.endsWith('?') ? { name: name[0], policy: optional } : { name }));
  const zaz = [target('3', 'z'), target('1', 'z'), target('2', 'a')];
  test.each([
    ...common.map(([name, request, world, ...[expected, from]]) => [
      name,
      asList(request),
      world,
      asList(expected),
      from,
    ]),
    [
      '19: an empty value counts as set',
      { values: [''], references: [a] },
      broken,
      { values: [''], references: [a] },
    ],
    [
      '20: references keep their order and their repeats',
      { references: refs('1', '2', '3') },
      zaz,
      { values: ['z', 'a', 'z'], references: refs('1', '2', '3') },
    ],
    ['21: a missing target is a fault', { references: refs('x', 'a') }, [av], notFound],
    [
      '21, better: an Optional one alone is skipped',
      { references: refs('x?', 'a') },
      [av],
      { values: ['va'], references: refs('x?', 'a') },
    ],
    ['22: an empty value is a fault', { references: refs('a', 'e') }, [av, target('e')], notReady],
    [
      '22: unless Optional, and it keeps its place',
      { references: refs('e?', 'a') },
      [av, target('e')],
      { values: ['', 'va'], references: refs('e?', 'a') },
    ],
    [
      '23, better: every empty value is judged',
      { references: refs('e?', 'f') },
      [target('e'), target('f')],
      notReady,
    ],
    [
      '24: selected values are sorted and single, and the last by name wins',
      { selector: {} },
      zaz,
      { values: ['a', 'z'], references: [picked('2'), picked('3')] },
    ],
    [
      '25: a selected value that is empty is a fault',
      { selector: {} },
      [av, target('e')],
      notReady,
    ],
    [
      '25: unless Optional, and it comes first, once',
      { selector: { policy: optional } },
      [av, target('e'), target('f')],
      { values: ['', 'va'], references: [picked('f'), picked('a')] },
    ],
    ['26: no match is a fault', { selector: {} }, [], notFound],
    ['26: unless Optional', { selector: { policy: optional } }, [], { values: [], references: [] }],
  ])('%s', async (_, request, world, ...[expected, from]) => {
    expect(await outcomeOf(resolveReferences, request, world, from)).toEqual(expected);
  });
});

describe.each([
  ['one', resolveReference, (reference) => ({ reference })],
  ['a list', resolveReferences, (reference) => ({ references: [reference] })],
])('namespaces, for %s:', (_, resolve, named) => {
  const world = [target('a', 'abroad', { namespace: 'away' }), target('a', 'at home')];
  const away = { namespace: 'away' };
  const clusterScoped = { namespace: undefined };
  test.each([
    ["the default is the referrer's", named(a), 'at home'],
    ['a reference may not leave it', named({ ...a, ...away }), 'ReferenceForbidden'],
    ['nor may a selector', { selector: away }, 'ReferenceForbidden'],
    [
      'unless the controller allows that',
      { ...named({ ...a, ...away }), allowCrossNamespace: true },
      'abroad',
    ],
    ['the controller may name one', { selector: {}, ...away }, 'abroad'],
    [
      'a cluster-scoped referrer may name any',
      named({ ...a, namespace: 'home' }),
      'at home',
      clusterScoped,
    ],
    ['or select in all', { selector: {} }, 'abroad', clusterScoped],
  ])('%s', async (_, request, ...[expected, from]) => {
    const outcome = await outcomeOf(resolve, request, world, from);
    expect(outcome.value ?? outcome.values?.[0] ?? outcome).toBe(expected);
  });

  test('a cluster-scoped target has none', async () => {
    const from = { metadata: { namespace: 'home' } };
    const reader = { list: async (_, { namespace }) => (namespace ? [] : [{ metadata: a }]) };
    const { reference, references = [reference] } = await resolve(reader, from, {
      to: Namespace,
      selector: away,
      extract: () => 'v',
    });
    expect(references).toStrictEqual([a]);
  });
});

test.each([
  ['FromPtrValue', 'fromText', [undefined, 'a'], ['', 'a']],
  ['ToPtrValue', 'toText', ['', 'a'], [undefined, 'a']],
  [
    'FromIntPtrValue',
    'fromInt',
    [undefined, 0, -7, 2n ** 63n - 1n],
    ['', '0', '-7', '9223372036854775807'],
  ],
  [
    'ToIntPtrValue',
    'toInt',
    ['', '+5', '1.5', ' 1', '0x10', '-9223372036854775808', '9223372036854775808'],
    [undefined, 5n, undefined, undefined, undefined, -(2n ** 63n), undefined],
  ],
  // As Go's strconv prints them.
  [
    'FromFloatPtrValue',
    'fromFloat',
    [undefined, 0.5, 1.5, 2.5, -2.5, -0.4, 1e23],
    ['', '0', '2', '2', '-2', '-0', '99999999999999991611392'],
  ],
  [
    'ToFloatPtrValue',
    'toFloat',
    ['', '.5', '1e3', ' 1', '0x10', '1e999'],
    [undefined, 0.5, 1000, undefined, undefined, undefined],
  ],
])("Crossplane's %s and its list form are referenceValue.%s", (_, helper, given, expected) => {
  expect(given.map(referenceValue[helper])).toEqual(expected);
});

test.each([
  ['status.arns[1].arn', 'second'],
  ['status.port', '5432'],
  ["data['db.arn']", 'dotted'],
  ['data["db.arn"]', 'dotted'],
  ['data[db.arn]', 'dotted'],
  ['status.arns', undefined],
  ['status.arns.length', undefined],
  ['status.constructor.name', undefined],
])('the field at %s is %s', (path, value) => {
  const object = {
    data: { 'db.arn': 'dotted' },
    status: { port: 5432, arns: [{}, { arn: 'second' }] },
  };
  expect(fieldAt(path)(object)).toBe(value);
});

test.each(['', 'a..b', 'a[', 'a[0]b', 'a.'])('%j is no path', (path) =>
  expect(() => fieldAt(path)).toThrow('malformed'),
);

test('a fragment gives a spec the value, the reference and the selector', () => {
  const spec = z.strictObject({
    ...kit.referenceFields('vpcId'),
    ...kit.referenceListFields('ids'),
  });
  const full = {
    vpcId: 'v',
    vpcIdRef: a,
    vpcIdSelector: { policy: always },
    ids: ['v'],
    idsRefs: [a],
    idsSelector: {},
  };
  expect([spec.parse({}), spec.parse(full)]).toEqual([{}, full]);
  expect(spec.safeParse({ vpcIdRef: { name: 'a', policy: { resolve: 'always' } } }).success).toBe(
    false,
  );
});
