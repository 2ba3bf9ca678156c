import { stripVTControlCharacters } from 'node:util';
import { describe, expect, test } from '@jest/globals';
import { table } from '../../../src/cli/fleet/table.ts';
import { delays, seconds } from '../../../src/cli/options.ts';
import { contextOf } from '../../../src/tools/fleet/contexts.ts';
import { readersOfSource } from '../../../src/tools/fleet/rollout/sources.ts';
import { summaryOf } from '../../../src/tools/fleet/summary.ts';

describe("a cluster's context", () => {
  const entry = {
    name: 'prod',
    access: {
      ...{ type: 'eks', clusterName: 'Shop', region: 'eu-west-1' },
      roleArn: 'arn:aws:iam::111111111111:role/access',
    },
  };
  const byAws = (account) => ({
    name: `aws-${account}`,
    cluster: `arn:aws:eks:eu-west-1:${account}:cluster/Shop`,
  });
  const [own, namesake] = ['111111111111', '222222222222'].map(byAws);
  const named = { name: 'prod', cluster: 'any' };
  const byEksctl = { name: 'eksctl', cluster: 'Shop.eu-west-1.eksctl.io' };

  test.each([
    ["is the AWS CLI's before any other", [byEksctl, named, namesake, own], own.name],
    ["is the one of its name before eksctl's", [byEksctl, named], 'prod'],
    ["is eksctl's if there is no other", [namesake, byEksctl], 'eksctl'],
    ['is the current one of several', [own, { ...own, name: 'admin', isCurrent: true }], 'admin'],
    ['is never that of a namesake in another account', [namesake], undefined],
  ])('%s', (_, contexts, name) => expect(contextOf(entry, contexts)?.name).toBe(name));
});

describe('a duration on the command line', () => {
  test.each([
    ['90', 90],
    ['1h30m', 5400],
    ['1.5m', 90],
    ['7d', 604_800],
    ['1d12h', 129_600],
  ])('may be written %s', (text, value) => expect(seconds(text)).toBe(value));

  test.each(['', '0', '-1m', '1 h', '1w', '1d2', '25d'])('is refused as "%s"', (text) =>
    expect(() => seconds(text)).toThrow('Give a duration'),
  );

  test('may be given for each local cluster, and for no other', () => {
    expect(Object.fromEntries(delays('west=2m', delays('east=1s')))).toEqual({
      east: 1,
      west: 120,
    });
    expect(() => delays('north=2m')).toThrow('Give east or west');
  });
});

describe('a table', () => {
  const lines = () =>
    table(['ok', '\u001b[2J\n'], {
      STATE: (text) => ({ text, tone: 'red' }),
      NONE: () => undefined,
    });

  test("shows a message's control characters, and a dash for what is not known", () => {
    const [header, ...rows] = withTerminal(false, lines);
    expect(rows.join('')).toMatch(/^[ -~]+$/);
    expect(rows.map((row) => row.indexOf(' -') + 1)).toEqual(Array(2).fill(header.indexOf('NONE')));
  });

  test('has colour on a terminal, with the same columns', () => {
    const coloured = withTerminal(true, lines);
    expect(coloured[1]).toContain('\u001b[31mok');
    expect(coloured.map(stripVTControlCharacters)).toEqual(withTerminal(false, lines));
  });
});

/** Node's own check of a stream reads the real environment, and so is told what to find. */
function withTerminal(isTTY, print) {
  const { stdout } = process;
  const before = { isTTY: stdout.isTTY, getColorDepth: stdout.getColorDepth };
  Object.assign(stdout, { isTTY, getColorDepth: () => 8 });
  try {
    return print();
  } finally {
    Object.assign(stdout, before);
  }
}

test("a source's readers include those that name it by its id, but none that only shares a date with it", () => {
  const id = 'a'.repeat(26);
  const readers = [
    ['OnePassword/main/db', `2@${id}`],
    [`OnePassword/main/${id}`, `1@${id}`],
    ['OnePassword/main/other', `2@${'b'.repeat(26)}`],
    ['Vault/a', '1@2026-01-01T00:00:00Z'],
    ['Vault/b', '1@2026-01-01T00:00:00Z'],
  ].map(([location, revision]) => ({
    source: { location, revision, key: location.split('/').at(-1) },
  }));
  const keysFor = (source) =>
    readersOfSource(readers, { source, backend: '' }).map((each) => each.source.key);
  expect(['db', 'a'].map(keysFor)).toEqual([['db', id], ['a']]);
});

describe('a source is named by its whole key, and never by the end of it', () => {
  const aws = (service, name) => `${service}/111111111111/us-east-1/${name}`;
  const secret = aws('SecretsManager', 'shared/db');
  const arn = 'arn:aws:secretsmanager:us-east-1:111111111111:secret:shared/db-AbCdEf';
  const vault = 'Vault/https://vault//kv/shop/db';
  test.each([
    ['shared/db', secret, ['shared/db', secret], ['db']],
    [arn, secret, [arn, 'shared/db'], ['db']],
    ['/shared/db', aws('ParameterStore', '/shared/db'), ['/shared/db', 'shared/db'], ['db', '/db']],
    ['shop/db', vault, ['shop/db', 'kv/shop/db'], ['db']],
    ['projects/p/secrets/db', 'GCPSM/p/global/db', ['db'], ['b']],
  ])('%s', (key, location, whole, parts) => {
    const isFound = (source) =>
      readersOfSource([{ source: { key, location } }], { source, backend: '' }).length > 0;
    expect([...whole, ...parts].filter(isFound)).toEqual(whole);
  });
});

test.each([
  ['a prefix', ['db', 'eu/db'], [{ key: 'prod-db' }, { key: 'prod-eu/db' }], ['db', 'eu/db']],
  ['no prefix', ['db', 'eu/db'], [{ key: 'eu/db' }], []],
  ['a search', ['db'], [{ key: 'eu/db', foundBy: 'spec.dataFrom[0]' }], []],
])(
  "a summary has the spec's own keys only where a backend changed them: %s",
  (_, keys, sources, own) => {
    const { specKeys } = summaryOf({
      ...{ apiVersion: 'outrigger.dev/v1', kind: 'ExternalSecret', metadata: { name: 'db' } },
      spec: { data: keys.map((key) => ({ remoteRef: { key } })) },
      status: { sources },
    });
    expect(specKeys).toEqual(own.map((key, index) => [sources[index].key, key]));
  },
);
