import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { awsBackends } from '../../src/backends/aws/backends.ts';
import { systemClock } from '../../src/shared/host/system.ts';
import { Grant } from '../../src/shared/runtime/cluster.ts';

const account = '111111111111';
const open = awsBackends(systemClock);
const grantOf = (keys, more) =>
  Grant.parse({
    namespaces: ['*'],
    accounts: [account],
    regions: ['us-east-1'],
    secretsManager: keys,
    parameterStore: keys,
    ...more,
  });

/** Where the key is, or else the reason for refusing it. */
function locate(service, key, grant, namespace = 'a') {
  const cluster = {
    name: 'east',
    readerRoleArn: `arn:aws:iam::${account}:role/reader`,
    grants: [grant],
  };
  try {
    return open({ aws: { service, region: 'us-east-1' } }, { cluster, namespace }).locate({ key });
  } catch (error) {
    return error.reason;
  }
}

describe('a secret', () => {
  const grant = grantOf(['shared/*', '${cluster}/*', 'teams/${namespace}/*', 'exact']);
  const arn = (name, where = `us-east-1:${account}`) =>
    `arn:aws:secretsmanager:${where}:secret:${name}`;

  test.each([
    ['shared/db', 'shared/db'],
    ['east/a/b', 'east/a/b'],
    ['teams/a/db', 'teams/a/db'],
    ['shared/db-backup', 'shared/db-backup'],
    [arn('exact-AbC123'), 'exact'],
    [arn('exact'), 'exact'],
  ])('%s is granted, as %s', (key, name) => {
    expect(locate('SecretsManager', key, grant)).toBe(
      `SecretsManager/${account}/us-east-1/${name}`,
    );
  });

  test.each([
    'shared',
    'Shared/db',
    'not/shared/db',
    'west/db',
    'teams/a-b/db',
    'teams/b/db',
    'exactly',
    'exact-AbC123',
    arn('private/db-AbC123'),
    arn('shared/db-AbC123', 'us-east-1:222222222222'),
    arn('shared/db-AbC123', `eu-west-1:${account}`),
  ])('%s is Forbidden', (key) => {
    expect(locate('SecretsManager', key, grant)).toBe('Forbidden');
  });

  test.each([
    'shared/a b',
    'shared/db\n',
    'shared/*',
    'shared/db:private',
    'arn:aws:s3:::shared/db',
  ])('%j is no key at all', (key) =>
    expect(locate('SecretsManager', key, grant)).toBe('InvalidRemoteRef'),
  );
});

describe('a parameter', () => {
  const grant = grantOf(['/shared/*', '/top', '/aws/*']);

  test.each([
    ['/shared/db', '/shared/db'],
    ['shared/db', '/shared/db'],
    ['top', '/top'],
    ['/top:3', '/top'],
    [`arn:aws:ssm:us-east-1:${account}:parameter/shared/db:live`, '/shared/db'],
  ])('%s is granted, as %s', (key, name) => {
    expect(locate('ParameterStore', key, grant)).toBe(
      `ParameterStore/${account}/us-east-1/${name}`,
    );
  });

  test.each([
    ['/private/db', 'Forbidden'],
    ['/aws/reference/secretsmanager/db', 'Forbidden'],
    ['aws/Reference/secretsmanager/db', 'Forbidden'],
    ['arn:aws:ssm:us-east-1:222222222222:parameter/shared/db', 'Forbidden'],
    ['/shared/../private/db', 'InvalidRemoteRef'],
    ['/shared//db', 'InvalidRemoteRef'],
    ['/private/db:/shared/db', 'InvalidRemoteRef'],
  ])('%s gives %s', (key, reason) => {
    expect(locate('ParameterStore', key, grant)).toBe(reason);
  });
});

test('a grant holds only in the namespaces that it names', () => {
  const grant = grantOf(['*'], { namespaces: ['team-*'] });
  expect(locate('SecretsManager', 'db', grant, 'team-a')).toMatch(/\/db$/);
  expect(locate('SecretsManager', 'db', grant, 'my-team-a')).toBe('Forbidden');
});

test.each(['${namespace}*', 'teams/${namespace}-db', 'x${cluster}/*', '${user}/*', 'db-??'])(
  'the pattern %s is refused',
  (pattern) => expect(() => grantOf([pattern])).toThrow('whole segment'),
);

test('a pattern matches what its stars stand for, and nothing else', () => {
  const text = (units) =>
    fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength: 7 });
  fc.assert(
    fc.property(text('ab/*'), text('ab/'), (pattern, key) => {
      const expected = new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(key);
      return (locate('SecretsManager', key, grantOf([pattern])) !== 'Forbidden') === expected;
    }),
    { seed: 1, numRuns: 3000 },
  );
});
