import { expect, test } from '@jest/globals';
import { Fn, Stack } from 'aws-cdk-lib';
import { Alias, Key } from 'aws-cdk-lib/aws-kms';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { Cell, Spoke } from 'outrigger/cdk';
import { newApp } from '../../support/aws/deployment.ts';

const env = { account: '111111111111', region: 'eu-west-1' };
const newStack = (app = newApp(), id = 'Home', where = env) => new Stack(app, id, { env: where });
const granting = (grant) => ({ grants: [{ namespaces: ['*'], ...grant }] });
const provider = (account) => `arn:aws:iam::${account}:oidc-provider/oidc.example.com`;

export default function mistakes() {
  test.each([
    ['must be 1 to 20 of a-z', () => ({ name: 'My_Cell' })],
    ['The app does not build', () => ({ app: 'absent.ts' })],
    [
      'Give the key itself',
      (stack) => ({ encryptionKey: Alias.fromAliasName(stack, 'K', 'alias/k') }),
    ],
    [
      'Give a key in eu-west-1',
      (stack) => ({
        encryptionKey: Key.fromKeyArn(stack, 'K', 'arn:aws:kms:us-east-1:111111111111:key/1'),
      }),
    ],
    [
      'Give a topic in eu-west-1',
      (stack) => ({
        alarmTopic: Topic.fromTopicArn(stack, 'T', 'arn:aws:sns:us-east-1:111111111111:t'),
      }),
    ],
    ['"aws:team" starts with aws:', () => ({ tags: { 'aws:team': 'a' } })],
    ['"team" needs a value of up to 256', () => ({ tags: { team: 'a, b' } })],
    ['"" needs a key', () => ({ tags: { '': 'a' } })],
    ['Rename one', (stack) => ({ name: new Cell(stack, 'First').name })],
  ])('a cell is told: %s', (message, propsOf) => {
    const stack = newStack();
    expect(() => new Cell(stack, 'Cell', propsOf(stack))).toThrow(message);
  });

  test('two cells with other controllers cannot share a chart', () => {
    const stack = newStack();
    new Cell(stack, 'Plain');
    const props = { optionalControllers: ['rollout'] };
    expect(() => new Cell(stack, 'Rolling', props)).toThrow('a Stage of its own');
    expect(() => new Cell(newStack(), 'Cell', { optionalControllers: ['roll'] })).toThrow(
      'There are: rollout',
    );
  });

  let cell;
  test.each([
    ['1 to 63 of a-z', 'Prod_1', {}],
    ['already has a cluster of that name', 'first', {}],
    ['Add a cluster once', 'again', { eksClusterName: 'first' }],
    ['not its ARN', 'a', { eksClusterName: 'arn:aws:eks:eu-west-1:111111111111:cluster/a' }],
    ['Give 2 to 1000', 'a', { maxConcurrency: 1 }],
    ['A hub cannot have a worker', 'a', { hub: true, worker: true }],
    ['such as 30m', 'a', { propagationDelay: '30' }],
    ['Give up to 72h', 'a', { propagationDelay: '73h' }],
    ['A setting is text', 'a', { settings: { replicas: 2 } }],
    ['A name begins with a letter', 'a', { settings: { '2nd': 'x' } }],
    ['Give up to 8000', 'a', { settings: { page: 'x'.repeat(8000) } }],
    ['Give more than 0', 'a', { deletionCap: { window: '0s' } }],
    ['deletionCap.count', 'a', { deletionCap: { count: -1 } }],
    ['Unrecognized key: "grant"', 'a', { grant: [] }],
    ['It grants nothing', 'a', granting({})],
    ['Name a namespace', 'a', granting({ namespaces: [], secretsManager: ['*'] })],
    ['as a whole segment', 'a', granting({ secretsManager: ['${namespace}-*'] })],
    ['The rest of an ARN', 'a', granting({ secretsManager: ['arn:aws:secretsmanager:*'] })],
    ['No grant can cover', 'a', granting({ secretsManager: ['outrigger_clusters/*'] })],
    ['starts with a slash', 'a', granting({ parameterStore: ['shared/*'] })],
    [
      'cannot name a key by its alias',
      'a',
      granting({ secretsManager: ['*'], kmsKeys: ['alias/k'] }),
    ],
    ['has one port', 'a', granting({ servers: ['http://127.0.0.1:*'] })],
    ['is an origin', 'a', granting({ servers: ['https://vault.example.com/v1'] })],
    ['Name the secret outrigger_clusters/', 'a', { kubeconfig: { secretName: 'shared/a' } }],
    ['Give oidcProviderArn', 'a', { kubeconfig: { secretName: 'outrigger_clusters/a' } }],
    [
      'Register the OIDC provider in that account',
      'a',
      { oidcProviderArn: provider('222222222222') },
    ],
    [
      'can replace many grants',
      'big',
      granting({ secretsManager: Array.from({ length: 900 }, (_, index) => `team-${index}/db`) }),
    ],
  ])('a cluster is told: %s', (message, name, props) => {
    if (!cell) (cell = new Cell(newStack(), 'Cell')).addCluster('first');
    expect(() => cell.addCluster(name, props)).toThrow(message);
  });

  test('a spoke needs a known place of its own, and serves its own cell alone', () => {
    const app = newApp();
    const stack = newStack(app);
    const [one, two] = ['One', 'Two'].map((id) => new Cell(stack, id));
    const spokeAt = (id, where) => new Spoke(newStack(app, id, where), 'Spoke', { cell: one });
    expect(() => spokeAt('Anywhere', {})).toThrow('an `env` with an account and a region');
    expect(() => spokeAt('Here', env)).toThrow('Home/One is in the same account and region');
    const clusterIn = spokeAt('There', { ...env, region: 'us-east-1' });
    expect(() => two.addCluster('east', { clusterIn })).toThrow('belongs to another cell');
    const later = Fn.importValue('name');
    for (const props of [{ eksClusterName: later }, granting({ roles: [later] })])
      expect(() => one.addCluster('east', { ...props, clusterIn })).toThrow('Write it out');
  });
}
