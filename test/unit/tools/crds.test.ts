import { describe, expect, test } from '@jest/globals';
import * as z from 'zod';
import { crdsFor, kindOf } from '../../support/objects/crds.ts';

const versionOf = (options) => crdsFor(kindOf('Pool', options))[0].spec.versions[0];
const rootOf = (spec) => versionOf({ spec }).schema.openAPIV3Schema;
const fieldOf = (schema) => rootOf(z.object({ a: schema })).properties.spec.properties.a;

function refusalOf(...kinds) {
  try {
    crdsFor(...kinds);
  } catch (error) {
    return error.message.split('\n');
  }
  return [];
}

const rules = (...texts) => ({ 'x-kubernetes-validations': texts.map((rule) => ({ rule })) });
const set = { 'x-kubernetes-list-type': 'set' };
const keyedBy = (...keys) => ({
  'x-kubernetes-list-type': 'map',
  'x-kubernetes-list-map-keys': keys,
});
const listOf = (shape, meta) => z.array(z.object(shape)).meta(meta);

describe('a schema that no CRD can hold is refused, with its path and the fix', () => {
  const Tree = z.object({
    get children() {
      return z.array(Tree);
    },
  });
  const endless = () => z.lazy(() => z.array(endless()));
  const variant = (type) => z.object({ type: z.literal(type) });

  test.each([
    [
      'a union of objects',
      z.discriminatedUnion('type', [variant('a'), variant('b')]),
      /optional field for each case/,
    ],
    ['a number or a string', z.union([z.number(), z.string()]), /z\.int\(\) and z\.string\(\)/],
    ['a string or a list', z.union([z.string(), z.array(z.string())]), /a field of its own/],
    ['literals of two types', z.literal([true, 'yes']), /the values must be all/],
    [
      'a rule on one member',
      z.union([z.int().meta(rules('self > 1')), z.string()]),
      /Put it on the union/,
    ],
    ['a tuple', z.tuple([z.int(), z.string()]), /Use an object/],
    ['an intersection', z.intersection(variant('a'), variant('a')), /\.extend\(\)/],
    ['a catchall', z.object({}).catchall(z.int()), /z\.record\(\) in a field/],
    ['keys that are numbers', z.record(z.number(), z.int()), /keys that are strings/],
    ['recursion', Tree, /^ {2}spec\.a\.children\[\]: a CRD cannot be recursive/],
    ['recursion that never repeats', endless(), /cannot be recursive/],
    [
      'recursion in a map',
      z.record(
        z.string(),
        z.lazy(() => Tree),
      ),
      /spec\.a\.\*\.children.*z\.unknown\(\)/,
    ],
    ['a Date', z.date(), /z\.iso\.datetime\(\)/],
    ['a bigint', z.bigint().default(1n), /z\.int\(\)/],
    ['a Map', z.map(z.string(), z.int()), /z\.record\(\)/],
    ['a Set', z.set(z.int()), /z\.array\(\)/],
    ['a custom type', z.custom(), /nothing like z\.custom\(\)/],
    ['a transform', z.string().transform(Number), /Convert the value in the controller/],
    ['a preprocess', z.preprocess(String, z.string()), /Convert the value/],
    ['a coercion', z.coerce.number(), /Convert the value/],
    ['a trim', z.string().trim(), /Convert the value/],
    ['a catch', z.int().catch(0), /\.default\(\)/],
    ['a default that does not fit', z.int().min(1).default(0), /default does not fit/],
    ['a default that varies', z.string().default(() => crypto.randomUUID()), /one fixed default/],
    ['a lookahead', z.string().regex(/^(?!kube-)/), /\(\?!kube-\)\/ is not in Go's syntax/],
    ['a backreference', z.string().regex(/(a)\1/), /not in Go's syntax/],
    ['a sticky pattern', z.string().regex(/a/y), /the flag y/],
    ['a Unicode property that Go lacks', z.string().regex(/\p{Emoji}/u), /only categories/],
    [
      'a misspelt keyword',
      z.int().meta({ 'x-kubernetes-validation': [] }),
      /does not take x-kubernetes-validation\. It takes/,
    ],
    [
      'a keyword that zod would not obey',
      z.object({}).meta({ 'x-kubernetes-preserve-unknown-fields': true }),
      /z\.looseObject\(\)/,
    ],
    [
      'a rule that is only text',
      z.int().meta({ 'x-kubernetes-validations': ['self > 1'] }),
      /x-kubernetes-validations\.0 in \.meta\(\)/,
    ],
    ['a rule on an unknown value', z.unknown().meta(rules('true')), /CEL cannot see/],
    [
      'a list type on an item',
      z.array(z.string().meta(set)),
      /spec\.a\[\]: .*Put it on the z\.array\(\)/,
    ],
    ['a map type on a list', listOf({}, { 'x-kubernetes-map-type': 'atomic' }), /is for an object/],
    [
      'a closed embedded resource',
      z.object({}).meta({ 'x-kubernetes-embedded-resource': true }),
      /z\.looseObject\(\)/,
    ],
    ['a set of objects', listOf({}, set), /scalars or atomic/],
    ['a set of sets', z.array(z.array(z.int()).meta(set)).meta(set), /scalars or atomic/],
    ['a set with null', z.array(z.int().nullable()).meta(set), /cannot be null/],
    ['a keyed list of scalars', z.array(z.int()).meta(keyedBy('a')), /use the type set/],
    ['a keyed list with no keys', listOf({}, keyedBy()), /needs x-kubernetes-list-map-keys/],
    [
      'keys with no list type',
      listOf({ id: z.int() }, { 'x-kubernetes-list-map-keys': ['id'] }),
      /'map' beside it/,
    ],
    ['a key that is no field', listOf({ id: z.int() }, keyedBy('constructor')), /which have: id/],
    ['a key given twice', listOf({ id: z.int() }, keyedBy('id', 'id')), /twice/],
    ['a key that is an object', listOf({ id: z.object({}) }, keyedBy('id')), /must be a scalar/],
    [
      'a key that may be missing',
      listOf({ id: z.int().optional() }, keyedBy('id')),
      /required or have a default/,
    ],
    [
      'a key that may be null',
      listOf({ id: z.int().nullable() }, keyedBy('id')),
      /cannot be nullable/,
    ],
  ])('%s', (_, schema, fix) => {
    const [heading, ...faults] = refusalOf(kindOf('Pool', { spec: z.object({ a: schema }) }));
    expect(heading).toBe('The kind Pool cannot be a CRD:');
    expect(faults).toEqual([expect.stringMatching(fix)]);
    expect(faults[0]).toMatch(/^ {2}spec\.a/);
  });

  test('recursion that branches without end is refused too', () => {
    const node = () => z.object({ left: z.lazy(node), right: z.lazy(node) });
    expect(refusalOf(kindOf('Pool', { spec: node() }))[1]).toContain('cannot be recursive');
  });

  test('every fault of every kind is told at once', () => {
    const spec = z.object({ backends: z.array(z.object({ auth: z.tuple([]) })), 'a.b': z.date() });
    const lines = refusalOf(
      kindOf('Pool', { spec, status: z.object({ since: z.date() }) }),
      kindOf('Fine'),
      kindOf('Lane', { columns: [{ name: 'Size', type: 'string', jsonPath: '.spec.size' }] }),
    );
    expect(lines.map((line) => line.split(':')[0])).toEqual([
      'The kind Pool cannot be a CRD',
      '  spec.backends[].auth',
      '  spec["a.b"]',
      '  status.since',
      'The kind Lane cannot be a CRD',
      '  column Size',
    ]);
  });
});

test('a format whose pattern Go cannot compile is left to the controller', () => {
  expect(fieldOf(z.hostname().max(63))).toEqual({ type: 'string', maxLength: 63 });
});

test('rules on a schema and on its wrapper add up, and the outer description wins', () => {
  const inner = z.int().meta({ ...rules('self > 0'), description: 'Inner.', deprecated: true });
  expect(
    fieldOf(inner.optional().meta({ ...rules('self < 9'), description: 'Outer.' })),
  ).toMatchObject({ ...rules('self > 0', 'self < 9'), description: 'Outer.' });
});

test('an object may omit its spec only if an empty one is sure to do', () => {
  const optional = z.object({ size: z.int().default(1) });
  expect(rootOf(optional).required).toBeUndefined();
  expect(rootOf(optional).properties.spec.default).toEqual({});
  for (const spec of [z.object({ size: z.int() }), optional.meta(rules('self.size > 1'))]) {
    expect(rootOf(spec).required).toEqual(['spec']);
    expect(rootOf(spec).properties.spec).not.toHaveProperty('default');
  }
});

describe('a printer column', () => {
  const spec = z.object({
    size: z.int(),
    parts: z.array(z.object({ name: z.string() })),
    tags: z.record(z.string(), z.string()),
    extra: z.unknown(),
  });
  const column = (jsonPath, more) => ({ name: 'C', type: 'string', jsonPath, ...more });

  test('takes the place of a standard one of the same name', () => {
    const columns = [column('.spec.size', { name: 'READY' })];
    const names = versionOf({ spec, columns }).additionalPrinterColumns.map(({ name }) => name);
    expect(names).toEqual(['READY', 'Reason', 'Age', 'Message']);
  });

  test.each([
    '.spec.parts[*].name',
    '.spec.tags.example\\.com',
    '.spec.extra.a[0].b',
    '.metadata.labels.team',
    '.status.conditions[?(@.type=="Synced")].status',
    ".spec['size']",
  ])('may show %s', (jsonPath) => {
    expect(refusalOf(kindOf('Pool', { spec, columns: [column(jsonPath)] }))).toEqual([]);
  });

  test.each([
    [[column('.spec.sizes')], '.spec has no .sizes. It has: size, parts, tags, extra.'],
    [
      [column('.spec.parts.name')],
      '.spec.parts is a list. Choose an item, as in .spec.parts[0].name.',
    ],
    [[column('spec.size')], 'its jsonPath must start with a dot, as .spec.size does.'],
    [
      [column('.spec.size', { type: 'date' })],
      'it has the type date, but .spec.size is of type integer.',
    ],
    [[column('.spec.size'), column('.spec.size')], 'there is a column of that name already.'],
  ])('is refused if it could show nothing, or twice: %#', (columns, fault) => {
    expect(refusalOf(kindOf('Pool', { spec, columns })).slice(1)).toEqual([`  column C: ${fault}`]);
  });
});
