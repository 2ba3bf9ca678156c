import { isDeepStrictEqual } from 'node:util';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { extract } from 'outrigger/apply';
import { Pod } from 'outrigger/kinds';
import { appliedKeys, isApplied, takenFields } from '../../../src/shared/apply/field-sets.ts';

const oneOf = (...values) => fc.constantFrom(...values);
const some = (fields) => fc.record(fields, { requiredKeys: [], noNullPrototype: true });
const plain = (value) => JSON.parse(JSON.stringify(value));
const run = (property) => fc.assert(property, { seed: 1, numRuns: 1500 });

const name = oneOf('a', 'b', '.', 'f:a', 'k:{"a"}', 'constructor');
const labels = fc.dictionary(name, oneOf('1', '2'), { minKeys: 1, maxKeys: 2 });
const variable = oneOf(
  { value: '1' },
  { value: '' },
  { valueFrom: { secretKeyRef: { key: 'k' } } },
);
const parts = {
  labels,
  finalizers: fc.uniqueArray(name, { minLength: 1, maxLength: 2 }),
  flags: some({ hostNetwork: fc.boolean(), hostPID: fc.boolean() }),
  names: fc.shuffledSubarray(['A', 'B'], { minLength: 1 }),
  variables: fc.record({ A: variable, B: variable }),
};

const podOf = ({ labels, finalizers, flags, names, variables }) =>
  plain({
    ...{ apiVersion: 'v1', kind: 'Pod' },
    metadata: { name: 'p', namespace: 'n', labels, finalizers },
    spec: {
      ...flags,
      containers: [{ name: 'c', env: names.map((name) => ({ name, ...variables[name] })) }],
    },
  });

/** `FieldsV1`, as the API server writes it for an apply. */
function fieldsOf(value) {
  if (typeof value !== 'object' || 'key' in value) return {};
  const members = Array.isArray(value)
    ? value.map((item) =>
        item.name === undefined
          ? [`v:${JSON.stringify(item)}`, {}]
          : [`k:${JSON.stringify({ name: item.name })}`, { '.': {}, ...fieldsOf(item) }],
      )
    : Object.entries(value).map(([field, within]) => [`f:${field}`, fieldsOf(within)]);
  return Object.fromEntries(members);
}

/** The server stores no false or empty field, though the manager that applied it owns it. */
const withoutZeros = (object) => JSON.parse(JSON.stringify(object, (_, each) => each || undefined));

function storedAfter(applied, fieldsV1) {
  const { labels, finalizers } = applied.metadata;
  fieldsV1 ??= fieldsOf({ metadata: { labels, finalizers }, spec: applied.spec });
  const pod = withoutZeros(applied);
  pod.metadata.managedFields = [{ manager: 'us', operation: 'Apply', fieldsV1 }];
  pod.metadata.labels.theirs = '1';
  pod.metadata.finalizers.unshift('theirs');
  pod.spec.containers[0].env.splice(1, 0, { name: 'THEIRS', value: '1' });
  pod.spec.dnsPolicy = 'ClusterFirst';
  return pod;
}

test('an object counts as applied only if it is what was applied last, in the same order', async () => {
  const change = oneOf(...Object.keys(parts));
  await run(
    fc.property(fc.record(parts), fc.record(parts), change, (last, other, part) => {
      const [applied, desired] = [last, { ...last, [part]: other[part] }].map(podOf);
      const isWhole = isDeepStrictEqual(applied, withoutZeros(applied));
      const answer = isApplied(desired, storedAfter(applied), 'us');
      if (answer) expect(desired).toEqual(applied);
      else if (isWhole) expect(desired).not.toEqual(applied);
    }),
  );
});

test("what is extracted is what was applied, with nothing of anybody else's", async () => {
  await run(
    fc.property(fc.record(parts).map(podOf), (applied) => {
      const live = storedAfter(applied);
      expect(plain(extract(Pod, live, 'us'))).toEqual(withoutZeros(applied));
      expect(appliedKeys(live, 'us', 'metadata', 'labels')).toEqual(
        Object.keys(applied.metadata.labels),
      );
    }),
  );
});

test('a field is taken if it is theirs, is not ours too, and would get another value', async () => {
  await run(
    fc.property(labels, labels, labels, (desired, theirs, ours) => {
      const expected = Object.keys(theirs).filter(
        (key) =>
          Object.hasOwn(desired, key) && !Object.hasOwn(ours, key) && desired[key] !== theirs[key],
      );
      const taken = takenFields(desired, theirs, fieldsOf(theirs), fieldsOf(ours));
      expect(taken).toEqual(expected.map((key) => [key]));
    }),
  );
});

test('damaged managedFields give an answer, or an error that blames them and quotes nothing', async () => {
  const text = oneOf(
    ...`name env {"name":"c"} {"name":"A"} {"name":{}} {} [] null 0 "a" {"name": hunter2`.split(
      ' ',
    ),
    ...['', '__proto__', '{"__proto__":1}'],
  );
  const step = fc.tuple(oneOf('f:', 'k:', 'k:', 'v:', 'i:', 'x:', '', '.'), text);
  const { damage } = fc.letrec((tie) => ({
    damage: fc.oneof(
      { maxDepth: 3 },
      fc.constant({}),
      fc.dictionary(
        step.map((both) => both.join('')),
        tie('damage'),
        { maxKeys: 2 },
      ),
    ),
  }));
  const path = ['f:spec', 'f:containers', 'k:{"name":"c"}', 'f:env', 'k:{"name":"A"}'];
  const errors = new Set();
  await run(
    fc.property(fc.record(parts).map(podOf), damage, fc.nat(path.length), (pod, within, depth) => {
      const fields = path.slice(0, depth).reduceRight((set, each) => ({ [each]: set }), within);
      const live = storedAfter(pod, fields);
      const readers = [
        () => extract(Pod, live, 'us').toJSON(),
        () => expect(isApplied(pod, live, 'us')).toBe(false),
        () => takenFields(pod, live, fields, undefined),
      ];
      for (const read of readers) {
        try {
          read();
        } catch (error) {
          expect(error.message).toMatch(/^The managedFields have [a-zJSON ']+\.$/);
          errors.add(error.message);
        }
      }
    }),
  );
  expect(errors.size).toBe(2);
});
