import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { harmOf } from '../../../reliability/chaos/harm.ts';
import { Leaks, newValue } from '../../../reliability/chaos/leaks.ts';

const metadata = { namespace: 'team', name: 'db', generation: 2 };
const owner = (status, observedGeneration = 2) => ({
  metadata,
  spec: { data: [{ remoteRef: { key: 'shared/db' } }] },
  status: { observedGeneration, conditions: [{ type: 'Ready', status }] },
});
const target = (value) => ({ metadata, data: { value: btoa(value) } });
const audited = (verb) => `${JSON.stringify({ verb, objectRef: metadata })}\n`;
const whole = {
  name: 'east',
  names: ['team/db'],
  externalSecrets: [owner('True')],
  secrets: [target('new')],
  auditLog: audited('patch'),
};
const harm = (changes) => harmOf([{ ...whole, ...changes }], new Map([['shared/db', 'new']]));
const none = { stale: [], lost: [], 'wrongly deleted': [] };

test('a target that has the last value of its key is unharmed', () => {
  expect(harm({})).toEqual(none);
});

test.each([
  ['an old value', 'stale', { secrets: [target('old')] }],
  ['an owner that is not Ready', 'stale', { externalSecrets: [owner('False')] }],
  ['a status of an earlier spec', 'stale', { externalSecrets: [owner('True', 1)] }],
  ['a missing target', 'lost', { secrets: [] }],
  ['a deletion by the functions, though fixed', 'wrongly deleted', { auditLog: audited('delete') }],
])('%s counts as %s', (_, sort, changes) => {
  expect(harm(changes)).toEqual({ ...none, [sort]: ['east team/db'] });
});

test('a value in a log or in a call counts as leaked, in base64 too', async () => {
  const logs = mkdtempSync(join(tmpdir(), 'outrigger-leaks-'));
  writeFileSync(join(logs, 'clean.log'), 'shared/db');
  writeFileSync(join(logs, 'notify.log'), btoa(newValue()));
  const leaks = new Leaks();
  leaks.hear({ caller: 'admin', service: 'ssm', action: 'PutParameter', request: newValue() });
  leaks.hear({ caller: 'reconcile', service: 'sqs', action: 'SendMessage', request: newValue() });
  const found = await leaks.found({ workspace: { logs }, clusters: [] });
  rmSync(logs, { recursive: true });
  expect(found).toEqual(['reconcile sqs:SendMessage', 'notify.log']);
});
