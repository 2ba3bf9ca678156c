import { expect, test } from '@jest/globals';
import { commandsOf } from './commands.ts';

export default function grants(fleet) {
  const { view } = commandsOf(fleet);

  test("shows a namespace's grants with the variables filled in, and a cluster's as written", async () => {
    const own = await view('grants -n shop --cluster east');
    expect(own.stdout.replace(/ +/g, ' ')).toContain(
      'east * secretsManager 123456789012 us-east-1 shared/* east/* teams/shop/*\n',
    );
    const { grants: all } = await view('grants --json');
    expect(all.map(({ cluster, allows }) => [cluster, allows.secretsManager.at(-1)])).toEqual([
      ['east', 'teams/${namespace}/*'],
      ['west', 'teams/${namespace}/*'],
    ]);
  });

  test.each([
    ['teams/shop/db', [true, true]],
    ['/teams/shop/db', [true, true]],
    ['/teams/shop/db --backend SecretsManager', [false, false]],
    ['teams/bank/db', [false, false]],
    ['east/db', [true, false]],
    ['shared/db --write', [false, false]],
    ['shared/pushed/db --write', [true, true]],
    ['outrigger_clusters/east', [false, false]],
    ['arn:aws:secretsmanager:us-east-1:123456789012:secret:shared/db-AbCdEf', [true, true]],
    ['arn:aws:secretsmanager:eu-west-1:123456789012:secret:shared/db-AbCdEf', [false, false]],
    ['arn:aws:iam::123456789012:role/admin', [false, false]],
    ['https://kubernetes.default/api', [true, true]],
    ['https://vault.example.com', [false, false]],
  ])('answers %s with %j for east and west', async (question, expected) => {
    const { status, verdicts } = await view(`grants ${question} -n shop --json`);
    expect(verdicts.map(({ isAllowed }) => isAllowed)).toEqual(expected);
    expect(status).toBe(expected.includes(false) ? 1 : 0);
  });

  test('follows a grant as it is added and taken away', async () => {
    const ask = async (namespace) =>
      (await view(`grants finance/db -n ${namespace} --cluster east`)).status;
    const restore = await fleet.editRegistry('east', ({ grants: [first] }) => ({
      grants: [first, { ...first, namespaces: ['fin-*'], secretsManager: ['finance/*'] }],
    }));
    expect([await ask('fin-a'), await ask('shop')]).toEqual([0, 1]);
    await restore();
    expect(await ask('fin-a')).toBe(1);
  });

  test.each([
    ['grants shared/db', 'Give a namespace with -n'],
    ['grants shared/* -n shop', 'only letters, digits'],
    ['grants db -n shop --backend Vault', "its server's URL"],
    ['grants --write', 'need a key'],
  ])('refuses %s', (line, cause) => expect(view(line)).rejects.toThrow(cause));
}
