import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { awsChanges } from '../../../src/providers/aws/change-events.ts';
import { objectPath } from '../../../src/shared/kube/paths.ts';
import { NotifyMessage } from '../../../src/shared/messages/notify-message.ts';
import { maxMessageBytes, readClusterMessage } from '../../../src/shared/messages/read.ts';
import { fixture } from '../../formats/fixtures.ts';

const stored = fixture('messages');
const events = ['cloudtrail-update-secret', 'cloudtrail-tag-parameter', 'secret-label-updated'].map(
  (name) => JSON.parse(readFileSync(`events/notify/${name}.json`, 'utf8')),
);
const check = (...args) => fc.assert(fc.property(...args), { seed: 1, numRuns: 1000 });
const read = (message) => readClusterMessage(JSON.stringify(message));

const awkward = fc.constantFrom('', '.', '..', 'a/b', '%2f', 'a?b#c', '\ud800', '__proto__');
const anything = fc.oneof(awkward, fc.string({ unit: 'binary' }), fc.jsonValue(), fc.constant());

/** A value with one part of it, at any depth, replaced or left out. */
function damaged(value) {
  if (typeof value !== 'object' || value === null) return anything;
  const parts = Object.entries(value).map(([name, part]) =>
    damaged(part).map((other) => Object.assign(structuredClone(value), { [name]: other })),
  );
  return fc.oneof(anything, ...parts);
}
const damagedOf = (samples) => fc.oneof(...samples.map(damaged));

describe("a body on a cluster's queue", () => {
  const cut = fc
    .tuple(fc.constantFrom(...stored.cluster), fc.nat(250), fc.nat(5), fc.string())
    .map(([message, at, count, text]) =>
      [...JSON.stringify(message)].toSpliced(at, count, text).join(''),
    );
  const bodies = fc.oneof(
    { weight: 4, arbitrary: damagedOf(stored.cluster).map((each) => JSON.stringify(each) ?? '') },
    cut,
    fc.string({ unit: 'binary' }),
  );

  test('is refused in fixed words, or is a message that can be passed on and names one object', () => {
    const outcomes = { refused: 0, read: 0 };
    check(bodies, (body) => {
      const { message, fault } = readClusterMessage(body);
      outcomes[message ? 'read' : 'refused']++;
      if (!message) {
        expect(fault).toMatch(/^(It is not (JSON|a JSON object)\.$|Its field [\w.[\]]+ is )/);
        return;
      }
      expect(read(message)).toEqual({ message });
      if (!message.object) return;
      const secrets = { apiVersion: 'v1', plural: 'secrets', namespaced: true };
      const { pathname } = new URL(objectPath(secrets, message.object), 'https://127.0.0.1');
      const [plural, name] = pathname.split('/').slice(-2);
      expect([plural, decodeURIComponent(name)]).toEqual(['secrets', message.object.name]);
    });
    expect(Math.min(outcomes.read, outcomes.refused)).toBeGreaterThan(100);
  });

  test('means the same with fields of a later release, at any depth', () => {
    check(fc.constantFrom(...stored.cluster), fc.jsonValue(), (message, later) => {
      const body = JSON.stringify(message).replaceAll(
        '{',
        () => `{"later":${JSON.stringify(later)},`,
      );
      expect(readClusterMessage(body)).toEqual({ message });
    });
  });

  test.each([
    ['SECRET', 'It is not JSON.'],
    ['["SECRET"]', 'It is not a JSON object.'],
    ['['.repeat(30_000) + ']'.repeat(30_000), 'It is not a JSON object.'],
    ['{"v":1,"type":"resync","namespaces":["SECRET"]}', 'Its field namespaces[0] is invalid.'],
  ])('that is refused has its cause named, and is not quoted (%#)', (body, fault) => {
    expect(readClusterMessage(body)).toEqual({ fault });
  });

  test('may have 64 KiB and no more, counted in bytes', () => {
    const body = (letter) => `{"v":1,"type":"heartbeat","x":"${letter}"}`.padEnd(65_536);
    expect(readClusterMessage(body('e'))).toEqual({ message: { v: 1, type: 'heartbeat' } });
    expect(readClusterMessage(body('é'))).toEqual({ fault: 'It is longer than 65536 bytes.' });
  });

  test('fits in half of that, with every field at its longest and escaped', () => {
    const [plain, escaped] = ['a', '\u0001'].map((letter) => (length) => letter.repeat(length));
    const kind = { group: plain(253), kind: plain(63) };
    const longest = [
      { type: 'resync', kind, namespaces: Array(100).fill(plain(63)), continue: escaped(4096) },
      {
        ...{ type: 'wake', controller: escaped(63), lane: escaped(63) },
        object: { ...kind, namespace: plain(63), name: escaped(253) },
        edge: { topic: escaped(1500), variant: escaped(32), version: escaped(2048), at: 1e20 },
        timer: { name: escaped(63), at: 1e20 },
      },
    ];
    for (const message of longest.map((each) => ({ v: 1, attempt: 150, ...each }))) {
      expect(read(message)).toEqual({ message });
      expect(JSON.stringify(message).length).toBeLessThan(maxMessageBytes / 2);
    }
  });
});

describe('on the notify queue,', () => {
  test("a delayed message that is read is one that its cluster's queue takes", () => {
    let delayed = 0;
    check(damagedOf(stored.notify), (body) => {
      const { message } = NotifyMessage.safeParse(body).data ?? {};
      if (!message) return;
      delayed++;
      expect(read(message)).toEqual({ message });
    });
    expect(delayed).toBeGreaterThan(0);
  });

  test('a damaged event is unreadable or names places, and never throws', () => {
    check(damagedOf(events), (event) => {
      for (const { location } of awsChanges(event) ?? []) {
        expect(location).toMatch(/SecretsManager|ParameterStore/);
      }
    });
  });
});
