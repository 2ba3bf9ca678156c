import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from '@jest/globals';
import * as z from 'zod';
import { fieldPages } from '../../../scripts/reference/fields.ts';
import { reasonPages } from '../../../scripts/reference/reasons.ts';
import { reasonsInSource } from '../../../scripts/reference/reasons/source.ts';
import { areas, neverShown } from '../../../scripts/reference/reasons/texts.ts';
import { defineApp, defineController, defineKind } from '../../../src/shared/index.ts';

describe('the pages of fields', () => {
  const pageOf = (shape) => {
    const kind = defineKind({
      ...{ apiVersion: 'example.org/v1', kind: 'Parcel', plural: 'parcels' },
      spec: z.object(shape),
    });
    const controllers = [defineController({ name: 'parcels', kind, reconcile: () => ({}) })];
    return fieldPages(defineApp({ controllers }))['docs/reference/fields/parcel.md'];
  };

  test('give the type, the default, the values and the limits of a field', () => {
    const page = pageOf({
      size: z.enum(['S', 'L']).default('S').describe('How big.'),
      stops: z
        .array(z.object({ floor: z.int().max(9).describe('Which floor.') }))
        .describe('Where.'),
    });
    expect(page).toContain('| `size` | string | `"S"` | How big. Values: `S`, `L`. |');
    expect(page).toContain(
      '| `stops[].floor` | integer, required |  | Which floor. Limits: at most 9. |',
    );
  });

  test('link to fields that are listed already', () => {
    const address = z.object({ town: z.string().describe('The town.') });
    const page = pageOf({ from: address.describe('Sender.'), to: address.describe('Receiver.') });
    expect(page).toContain('Receiver. It has `town`, as in [`spec.from`](#spec).');
    expect(page).not.toContain('to.town');
  });

  test('refuse a field with no description', () => {
    expect(() => pageOf({ size: z.string() })).toThrow('Parcel: spec.size has no description');
  });
});

describe('the page of reasons', () => {
  const described = [...areas.flatMap(({ reasons }) => Object.keys(reasons)), ...neverShown];
  const folder = mkdtempSync(join(tmpdir(), 'reasons-'));
  afterAll(() => rmSync(folder, { recursive: true }));

  test('refuses a reason with no text, and a text with no reason', () => {
    expect(reasonPages(new Set(described))['docs/reference/reasons.md']).toContain(
      '| `Held` | Ready |',
    );
    expect(() => reasonPages(new Set([...described, 'Lost']))).toThrow('Lost has no text');
    expect(() => reasonPages(new Set(described.filter((each) => each !== 'Held')))).toThrow(
      'No source gives the reason Held',
    );
  });

  test('finds a reason in each way that the source gives one', () => {
    const file = join(folder, 'controller.ts');
    writeFileSync(
      file,
      `class Failure { constructor(message: string, reason = 'Default') {} }
      class Special extends Failure { constructor() { super('Message', 'Inherited'); } }
      const constant = 'Constant';
      new Failure('Message', constant);
      export const result = (kind: 'User' | 'Role', passedOn?: string) => [
        { reason: 'Literal', message: 'Message' },
        { reason: passedOn ?? 'Fallback' },
        { reason: \`\${kind}NotFound\` },
      ];`,
    );
    expect([...reasonsInSource([file])].toSorted()).toEqual(
      'Constant Default Fallback Inherited Literal RoleNotFound UserNotFound'.split(' '),
    );
  });
});
