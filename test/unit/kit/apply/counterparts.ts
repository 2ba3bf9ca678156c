import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { builder, extract, extractStatus, legacy } from 'outrigger/apply';
import { ofEveryKind, types } from './client-go.ts';

const methodOf = (field) => `with${field[0].toUpperCase()}${field.slice(1)}`;
const rows = Object.entries(types).map(([type, [place, fields]]) => {
  const [kind, ...path] = place.split('.');
  const all = path.length === 0 ? `${fields} ${ofEveryKind}` : fields;
  return {
    type,
    kind,
    path,
    fields: all.split(' ').map((each) => /(\w+)(.*)/.exec(each).slice(1)),
  };
});

/** What calls with `a` and then with `b` must leave. */
const twice = {
  '': { given: (text) => text, expected: 'b' },
  '[]': { given: (text) => text, expected: ['a', 'b'] },
  '{}': { given: (text) => ({ [text]: text }), expected: { a: 'a', b: 'b' } },
};

export default function counterparts() {
  test.each(rows)(
    '$type has a constructor, its With… methods and DeepCopy',
    ({ kind, path, fields }) => {
      const check = (part) => {
        if (path.length > 0) expect(part.toJSON()).toEqual({});
        for (const [field, mark] of fields) {
          const { given, expected } = twice[mark];
          const before = part.toJSON();
          const builderCopy = part.deepCopy();
          for (const text of 'ab')
            expect(builderCopy[methodOf(field)](given(text)) === builderCopy).toBe(true);
          const copy = builderCopy.toJSON();
          expect([field, copy[field] ?? copy.metadata[field]]).toEqual([field, expected]);
          expect(part.toJSON()).toEqual(before);
        }
      };
      expect.assertions(4 * fields.length + Math.min(path.length, 1));
      path.reduceRight(
        (inner, field) => (part) => part[methodOf(field)](inner),
        check,
      )(builder(legacy[kind], 'x'));
    },
  );

  test('With… methods are in the types too', () => {
    const lines = rows.map(({ kind, path, fields }) => {
      const uses = fields.map(([field]) => `it.${methodOf(field)}`).join(', ');
      const chain = path.reduceRight(
        (inner, field) => `it.${methodOf(field)}((it) => ${inner})`,
        `[${uses}]`,
      );
      return `{ const it = builder(legacy.${kind}, 'x'); void ${chain}; }`;
    });
    mkdirSync('.outrigger/test/types', { recursive: true });
    const config = { extends: '../../../tsconfig.json', include: ['.'] };
    writeFileSync('.outrigger/test/types/tsconfig.json', JSON.stringify(config));
    const source = ["import { builder, legacy } from 'outrigger/apply';", ...lines].join('\n');
    writeFileSync('.outrigger/test/types/methods.ts', source);
    const run = spawnSync('tsc', ['--project', '.outrigger/test/types'], { encoding: 'utf8' });
    expect([run.status, run.stdout]).toEqual([0, '']);
  });

  test.each(Object.keys(legacy))('Extract%s and its Status form have counterparts', (name) => {
    const identity = builder(legacy[name], 'x').toJSON();
    const entry = (fieldsV1, subresource) => ({
      manager: 'm',
      operation: 'Apply',
      fieldsV1,
      subresource,
    });
    const managedFields = [
      entry({ 'f:metadata': { 'f:labels': { 'f:ours': {} } } }),
      entry({ 'f:status': { 'f:replicas': {} } }, 'status'),
    ];
    const metadata = { name: 'x', labels: { ours: '1', theirs: '2' }, managedFields };
    const object = { ...identity, metadata, status: { replicas: 1, other: 2 } };
    expect(identity).toMatchObject({ kind: name, apiVersion: expect.stringMatching(/v1beta1$/) });
    expect(extract(legacy[name], object, 'm').toJSON()).toEqual({
      ...identity,
      metadata: { name: 'x', labels: { ours: '1' } },
    });
    expect(extractStatus(legacy[name], object, 'm').toJSON()).toEqual({
      ...identity,
      status: { replicas: 1 },
    });
  });
}
