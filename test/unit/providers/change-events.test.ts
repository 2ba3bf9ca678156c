import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { awsChanges } from '../../../src/providers/aws/change-events.ts';

const sample = (name, detail) => {
  const event = JSON.parse(readFileSync(`events/notify/${name}.json`, 'utf8'));
  return { ...event, detail: { ...event.detail, ...detail } };
};
const places = (event) => awsChanges(event).map(({ location }) => location.split('/us-east-1/')[1]);
const names = (event) => places(event).filter((place) => !place.endsWith('*'));
const arn = 'arn:aws:secretsmanager:us-east-1:123456789012:secret:';

test('the native event and the CloudTrail event of one change give the same version', () => {
  const native = awsChanges(sample('secret-label-updated'));
  expect(native).toMatchObject([{ version: expect.stringContaining('3f6c1d0e') }]);
  expect(awsChanges(sample('cloudtrail-update-secret'))).toEqual(native);
  expect(awsChanges(sample('cloudtrail-update-secret-version-stage'))).toEqual([
    { ...native[0], isBackup: true },
  ]);
});

test('a version that is only pending is not taken for the current one', () => {
  const { requestParameters } = sample('cloudtrail-update-secret').detail;
  const pending = { requestParameters: { ...requestParameters, versionStages: ['AWSPENDING'] } };
  expect(awsChanges(sample('cloudtrail-update-secret', pending))[0].version).toContain(
    '#AWSPENDING#',
  );
  // Its move has no native event.
  expect(awsChanges(sample('cloudtrail-put-secret-value', pending))[0].isBackup).toBeUndefined();
});

test('an ARN that a caller typed wakes the readers of both names that it may stand for', () => {
  const event = sample('cloudtrail-put-secret-value', {
    requestParameters: { secretId: `${arn}db-backup` },
  });
  expect(names(event)).toEqual(['db', 'db-backup']);
});

test('older spellings of a record are understood', () => {
  const legacy = { requestParameters: null, responseElements: { aRN: `${arn}db-AbCdEf` } };
  expect(names(sample('cloudtrail-restore-secret', legacy))).toEqual(['db']);
  const details = { additionalEventData: null, serviceEventDetails: { secretId: 'db' } };
  expect(names(sample('cloudtrail-rotation-succeeded', details))).toEqual(['db']);
});

test("a secret's event stands for its replica in each other region, and a parameter's does not", () => {
  const regions = ['us-east-1', 'eu-west-1'];
  const [primary, ...replicas] = awsChanges(sample('secret-label-updated'), regions);
  const moved = (text) => text.replace('us-east-1', 'eu-west-1');
  expect(replicas).toMatchObject([
    { location: moved(primary.location), version: moved(primary.version) },
  ]);
  expect(awsChanges(sample('parameter-store-change'), regions)).toHaveLength(1);
});

test('a call that failed changes nothing', () => {
  const failed = { errorCode: 'AccessDenied', requestParameters: null };
  expect(awsChanges(sample('cloudtrail-put-secret-value', failed))).toEqual([]);
});

test('a parameter is the same with and without its leading slash', () => {
  expect(names(sample('parameter-store-change', { name: 'db' }))).toEqual(['/db']);
});

test('the folders above a key hear of it when it comes, goes or is tagged, but not when it rotates', () => {
  const folders = (...event) => places(sample(...event)).slice(1);
  const moves = ['create-secret', 'delete-secret', 'restore-secret', 'tag-secret', 'tag-parameter'];
  for (const move of moves) expect(folders(`cloudtrail-${move}`)).toEqual(['*', 'shared/*']);
  const deep = { operation: 'Create', name: '/a/b/c/d/e' };
  expect(folders('parameter-store-change', deep)).toEqual(['*', 'a/*', 'a/b/*', 'a/b/c/*']);
  expect(folders('parameter-store-change')).toEqual([]);
  expect(folders('cloudtrail-put-secret-value')).toEqual([]);
});

test('an event that names nothing is unreadable', () => {
  expect(
    awsChanges(sample('cloudtrail-put-secret-value', { requestParameters: null })),
  ).toBeUndefined();
  expect(awsChanges(null)).toBeUndefined();
});
