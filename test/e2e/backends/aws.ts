import { SecretsManager } from '@aws-sdk/client-secrets-manager';
import { expect, test } from '@jest/globals';
import { searchRef } from '../../../src/providers/views.ts';
import { eventually } from '../../support/eventually.ts';
import { fresh, sandboxOf, signal } from './direct.ts';

const home = { service: 'SecretsManager', region: 'us-east-1' };
const roleArn = (name) => `arn:aws:iam::123456789012:role/${name}`;
const backendRef = { name: 'store' };

export default function aws(fleet, tenantOf) {
  const assumed = (name) =>
    fleet.calls
      .filter(({ service }) => service === 'sts')
      .map((call) => ({ ...call, ...Object.fromEntries(new URLSearchParams(call.request)) }))
      .filter(({ RoleArn }) => RoleArn === roleArn(name));
  const keyFrom = (name) =>
    assumed(name).map(({ response }) => /<AccessKeyId>(\w+)/.exec(response)[1]);
  const lastReader = (key) => fleet.backendCalls(key, 'GetSecretValue').at(-1).caller;

  test('with its own keys needs no grant, puts its prefix first, and takes rotated keys unaided', async () => {
    const ref = (key) => ({ name: 'keys', key });
    const secretRef = { accessKeyIDSecretRef: ref('id'), secretAccessKeySecretRef: ref('secret') };
    const ns = await tenantOf({ aws: { ...home, prefix: 'private/', auth: { secretRef } } });
    await ns.apply('Secret', 'keys', { stringData: { id: 'FIRSTKEY\n', secret: 's' } });
    await fleet.put('private/keys', 'one');
    await ns.externalSecret('db', 'keys', { backendRef });
    await ns.expectData('Secret', 'db', { value: 'one' });
    expect(lastReader('private/keys')).toBe('FIRSTKEY');

    await ns.edit('Secret', 'keys', { stringData: { id: 'SECONDKEY' } });
    await eventually(() => expect(lastReader('private/keys')).toBe('SECONDKEY'));
    await fleet.put('private/keys', 'two');
    await ns.expectData('Secret', 'db', { value: 'two' });
  });

  test('with a ServiceAccount trades its token for the role in its annotation, unsigned', async () => {
    const ns = await tenantOf({
      aws: { ...home, auth: { jwt: { serviceAccountRef: { name: 'app' } } } },
    });
    await ns.apply('ServiceAccount', 'app');
    await fleet.put('private/jwt', 'one');
    await ns.externalSecret('db', 'private/jwt', { backendRef });
    await ns.expectFailure('ExternalSecret', 'db', 'InvalidBackend');
    await ns.edit('ServiceAccount', 'app', {
      metadata: { annotations: { 'eks.amazonaws.com/role-arn': roleArn('irsa') } },
    });
    await ns.expectData('Secret', 'db', { value: 'one' });

    const [{ WebIdentityToken, caller }] = assumed('irsa');
    const claims = JSON.parse(Buffer.from(WebIdentityToken.split('.')[1], 'base64url'));
    expect([caller, claims.sub, claims.aud]).toEqual([
      'anonymous',
      `system:serviceaccount:${ns.name}:app`,
      ['sts.amazonaws.com'],
    ]);
    expect(keyFrom('irsa')).toContain(lastReader('private/jwt'));
  });

  test('with roles needs a grant for each, and chains them from the reader role', async () => {
    const ns = await tenantOf({
      aws: {
        ...{
          ...home,
          role: roleArn('last'),
          additionalRoles: [roleArn('first')],
          externalID: 'ext-1',
        },
        ...{
          sessionTags: [{ key: 'team', value: 'shop' }],
          transitiveTagKeys: ['team'],
          sessionTagsPolicy: 'Simple',
        },
      },
    });
    await fleet.put('private/roles', 'one');
    await ns.externalSecret('db', 'private/roles', { backendRef });
    await fleet.grant({ roles: [roleArn('last')] });
    await ns.expectReady('ExternalSecret', 'db', {
      reason: 'Forbidden',
      message: expect.stringContaining('role/first'),
    });
    expect([...assumed('first'), ...assumed('last')]).toEqual([]);

    await fleet.grant({ roles: [roleArn('fir*')] });
    await ns.expectData('Secret', 'db', { value: 'one' });
    expect(keyFrom('local_us-east-1_reader_east')).toContain(assumed('first')[0].caller);
    expect(keyFrom('first')).toContain(assumed('last')[0].caller);
    expect(keyFrom('last')).toContain(lastReader('private/roles'));
    expect(assumed('last')[0]).toMatchObject({
      ...{
        ExternalId: 'ext-1',
        RoleSessionName: `east.${ns.name}`,
        'TransitiveTagKeys.member.1': 'team',
      },
      ...{
        'Tags.member.1.Value': 'shop',
        'Tags.member.2.Key': 'esoNamespace',
        'Tags.member.2.Value': ns.name,
      },
    });

    await ns.edit('ExternalBackend', 'store', {
      spec: { provider: { aws: { additionalRoles: null } } },
    });
    await eventually(() =>
      expect(keyFrom('local_us-east-1_reader_east')).toContain(assumed('last').at(-1).caller),
    );

    const sessionTags = [{ key: 'Outrigger-Namespace', value: 'other' }];
    await ns.edit('ExternalBackend', 'store', { spec: { provider: { aws: { sessionTags } } } });
    await ns.expectFailure('ExternalSecret', 'db', 'InvalidBackend');
  });

  test('finds only what is granted, and fails the whole if one match cannot be read', async () => {
    const ns = await tenantOf({ aws: home });
    const [own, other] = [`teams/${ns.name}/found`, 'teams/other/found'];
    for (const key of [own, other]) await fleet.put(key, 'v');
    await ns.apply('ExternalSecret', 'db', {
      spec: { backendRef, dataFrom: [{ find: { name: { regexp: '/found' } } }] },
    });
    const expected = { [`teams_${ns.name}_found`]: 'v' };
    await ns.expectData('Secret', 'db', expected);
    expect(fleet.backendCalls(other)).toEqual([]);

    fleet.failCalls(own, 'DecryptionFailure');
    await fleet.put(`${own}-too`, 'v');
    await ns.expectFailure('ExternalSecret', 'db', 'AccessDenied');
    expect(await ns.data('Secret', 'db')).toEqual(expected);
  });

  test('keeps a match whose grant is revoked, until a sync is forced', async () => {
    const ns = await tenantOf({ aws: home });
    const revoke = await fleet.grant({
      accounts: ['123456789012'],
      regions: ['us-east-1'],
      secretsManager: ['lent/*'],
    });
    for (const key of ['lent/revoked', 'shared/revoked']) await fleet.put(key, 'v');
    await ns.apply('ExternalSecret', 'db', {
      spec: { backendRef, dataFrom: [{ find: { name: { regexp: '/revoked' } } }] },
    });
    const both = { lent_revoked: 'v', shared_revoked: 'v' };
    await ns.expectData('Secret', 'db', both);
    await revoke();
    await fleet.resync(ns, 'ExternalSecret', 'db');
    await ns.expectFailure('ExternalSecret', 'db', 'Forbidden');
    expect(await ns.data('Secret', 'db')).toEqual(both);
    await ns.edit('ExternalSecret', 'db', { metadata: { annotations: { 'force-sync': '1' } } });
    await ns.expectData('Secret', 'db', { shared_revoked: 'v' });
  });

  test.each([
    ['SecretsManager', 'shared/paged/', 'ListSecrets'],
    ['ParameterStore', '/shared/paged/', 'GetParametersByPath'],
  ])(
    '%s takes a throttled listing up at the page where it stopped',
    async (service, path, action) => {
      const asked = [];
      const page = (Name) => ({ Parameters: [{ Name }], SecretList: [{ Name }] });
      fleet.stack.front.intercept = (call) => {
        if (
          !/^(List|Describe|GetParametersBy)/.test(call.action) ||
          !call.request.includes('paged')
        )
          return undefined;
        const { NextToken } = JSON.parse(call.request);
        asked.push([call.action, NextToken]);
        if (!NextToken) return { status: 200, json: { ...page(`${path}a`), NextToken: 'b' } };
        // The SDK gives up after three.
        if (asked.length <= 4) return { status: 400, json: { __type: 'ThrottlingException' } };
        return { status: 200, json: page(`${path}b`) };
      };
      const { names } = await (await sandboxOf(fleet))({ aws: { ...home, service } });
      const { value } = await names.read(searchRef({ path, tags: {} }), signal, fresh);
      expect(value.map(({ rest }) => rest)).toEqual(['a', 'b']);
      expect(asked).toEqual([[action, undefined], ...Array(4).fill([action, 'b'])]);
    },
  );

  test.each([
    ['SecretsManager', 'Access to KMS is not allowed', true],
    ['ParameterStore', 'User: r is not authorized to perform: kms:Decrypt on resource: k', true],
    ['ParameterStore', 'No such key. (Service: AWSKMS; Status Code: 400)', true],
    ['SecretsManager', 'User: r is not authorized to perform: x on resource: shared/kms', false],
  ])('names kmsKeys only if KMS refused: %s says "%s"', async (service, message, isKms) => {
    const json = { __type: 'AccessDeniedException', message };
    fleet.stack.front.intercept = ({ request }) =>
      request.includes('shared/kms') ? { status: 400, json } : undefined;
    const { values } = await (await sandboxOf(fleet))({ aws: { ...home, service } });
    const error = await values.read({ key: 'shared/kms' }, signal, fresh).catch((each) => each);
    expect([error.reason, error.message.includes('kmsKeys')]).toEqual(['AccessDenied', isKms]);
    expect(error.message).not.toContain(message);
  });

  test("follows a replica by its primary's events, from its making to its removal", async () => {
    const ns = await tenantOf({ aws: home });
    const primary = new SecretsManager({ ...fleet.stack.aws, region: 'eu-west-1' });
    const SecretId = 'shared/replicated';
    await primary.createSecret({ Name: SecretId, SecretString: 'one' });
    await ns.externalSecret('db', SecretId, { backendRef });
    await ns.expectFailure('ExternalSecret', 'db', 'KeyNotFound');
    await fleet.stack.idle();

    await primary.replicateSecretToRegions({
      SecretId,
      AddReplicaRegions: [{ Region: home.region }],
    });
    await ns.expectData('Secret', 'db', { value: 'one' });
    await primary.putSecretValue({ SecretId, SecretString: 'two' });
    await ns.expectData('Secret', 'db', { value: 'two' });
    await primary.removeRegionsFromReplication({ SecretId, RemoveReplicaRegions: [home.region] });
    await ns.expectFailure('ExternalSecret', 'db', 'KeyNotFound');
  });

  test('can be named by one entry, and gives a StringList as it is', async () => {
    const ns = await tenantOf({ aws: home });
    await ns.backend('ParameterStore', 'ssm');
    await fleet.put('shared/mixed', 'secret');
    await fleet.parameters.putParameter({
      Name: '/shared/list',
      Type: 'StringList',
      Value: 'a,b=c',
    });
    const data = [
      { secretKey: 'a', remoteRef: { key: 'shared/mixed' } },
      {
        secretKey: 'b',
        remoteRef: { key: '/shared/list' },
        sourceRef: { storeRef: { name: 'ssm' } },
      },
    ];
    await ns.apply('ExternalSecret', 'db', { spec: { backendRef, data } });
    await ns.expectData('Secret', 'db', { a: 'secret', b: 'a,b=c' });
  });
}
