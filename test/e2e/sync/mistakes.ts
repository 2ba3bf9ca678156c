// What people get wrong on their first day. Each message must name the fault, and the fix must work.
import { expect, test } from '@jest/globals';
import { certificate } from '../../support/certificates.ts';
import { readyOf } from '../../support/cluster.ts';

export default function mistakes(fleet) {
  const messageOf = async (ns, reason) =>
    readyOf(await ns.expectFailure('ExternalSecret', 'db', reason)).message;
  const many = (ns, entry) => ns.externalSecret('db', '', { data: undefined, dataFrom: [entry] });

  test.each([
    ['tls', { 'tls.crt': 'x', key: 'x' }, 'the keys tls.crt and tls.key', { 'tls.key': 'x' }],
    ['dockerconfigjson', { dockerconfigjson: '{}' }, 'with its dot', { '.dockerconfigjson': '{}' }],
    [
      'dockerconfigjson',
      { '.dockerconfigjson': '{{ .value }}' },
      'must be JSON',
      { '.dockerconfigjson': '{}' },
    ],
    ['basic-auth', { user: 'x' }, 'the key username or password', { username: 'x' }],
    ['ssh-auth', { key: 'x' }, 'the key ssh-privatekey', { 'ssh-privatekey': 'x' }],
  ])('a Secret of the type %s with %j is told what it needs', async (type, data, need, fix) => {
    const ns = await fleet.tenant();
    const key = `teams/${ns.name}/db`;
    await fleet.put(key, 'hunter2');
    const sync = (more) =>
      ns.externalSecret('db', key, {
        target: { template: { type: `kubernetes.io/${type}`, data: { ...data, ...more } } },
      });
    await sync();
    const message = await messageOf(ns, 'Rejected');
    expect(message).toContain(need);
    expect(message).not.toContain('hunter2');
    await sync(fix);
    await ns.expectReady('ExternalSecret', 'db');
  });

  test('a TLS Secret keeps its key while the new one is empty, unless it is deleted', async () => {
    const ns = await fleet.tenant();
    const key = `teams/${ns.name}/tls`;
    const store = (crt, pem) => fleet.put(key, JSON.stringify({ 'tls.crt': crt, 'tls.key': pem }));
    const expectPair = (crt, pem) =>
      ns.expectData('Secret', 'db', { 'tls.crt': crt, 'tls.key': pem });
    await store('one', 'key');
    const target = { template: { type: 'kubernetes.io/tls' } };
    await ns.externalSecret('db', '', {
      data: undefined,
      dataFrom: [{ extract: { key } }],
      target,
    });
    await expectPair('one', 'key');
    await store('two', '');
    expect(await messageOf(ns, 'EmptyValue')).toContain('tls.key would become empty');
    await expectPair('one', 'key');
    await store('two', 'next');
    await expectPair('two', 'next');
    await store('three', '');
    await messageOf(ns, 'EmptyValue');
    await ns.delete('Secret', 'db');
    await expectPair('three', '');
    await store('four', '');
    await expectPair('four', '');
  });

  test('a TLS Secret keeps a pair that works until the new certificate and key belong together', async () => {
    const ns = await fleet.tenant();
    const [old, next, other] = await Promise.all([certificate(), certificate(), certificate()]);
    const keyOf = (part) => `teams/${ns.name}/${part}`;
    const expectPair = (cert, key) =>
      ns.expectData('Secret', 'db', { 'tls.crt': cert, 'tls.key': key });
    const expectKept = async ({ cert, key }) => {
      expect(await messageOf(ns, 'KeyMismatch')).toContain('does not belong');
      await expectPair(cert, key);
    };
    await fleet.put(keyOf('crt'), old.cert);
    await fleet.put(keyOf('key'), old.key);
    await ns.externalSecret('db', '', {
      data: ['crt', 'key'].map((part) => ({
        secretKey: `tls.${part}`,
        remoteRef: { key: keyOf(part) },
      })),
      target: { template: { type: 'kubernetes.io/tls' } },
    });
    await expectPair(old.cert, old.key);

    await fleet.put(keyOf('crt'), next.cert);
    await expectKept(old);
    await fleet.put(keyOf('crt'), old.cert);
    await ns.expectReady('ExternalSecret', 'db');

    await fleet.put(keyOf('key'), next.key);
    await expectKept(old);
    await fleet.put(keyOf('crt'), next.cert + other.cert);
    await expectPair(next.cert + other.cert, next.key);
    await ns.expectReady('ExternalSecret', 'db');

    await fleet.put(keyOf('crt'), other.cert + next.cert);
    await expectKept({ cert: next.cert + other.cert, key: next.key });
    // With no working pair to lose, the Secret gets what the store has.
    await ns.delete('Secret', 'db');
    await expectPair(other.cert + next.cert, next.key);
    await fleet.put(keyOf('crt'), old.cert);
    await expectPair(old.cert, next.key);
  });

  test('a key that is not found is told which service and region were asked', async () => {
    const ns = await fleet.tenant('ParameterStore');
    await ns.externalSecret('db', `teams/${ns.name}/db`);
    expect(await messageOf(ns, 'KeyNotFound')).toContain('exist in ParameterStore in us-east-1.');
    await many(ns, { extract: { key: `/teams/${ns.name}/db`, version: '7' } });
    const message = expect.stringContaining('leave out the version');
    await ns.expectReady('ExternalSecret', 'db', { reason: 'KeyNotFound', message });
  });

  test('a folder without its last slash is told to add one', async () => {
    const ns = await fleet.tenant('ParameterStore');
    await fleet.put(`/teams/${ns.name}/env/host`, 'h');
    await many(ns, { extract: { key: `/teams/${ns.name}/env` } });
    expect(await messageOf(ns, 'KeyNotFound')).toContain('end the key with a slash');
    await many(ns, { extract: { key: `/teams/${ns.name}` } });
    expect(await messageOf(ns, 'Forbidden')).toContain(`/teams/${ns.name}/ is granted`);
    await many(ns, { extract: { key: `/teams/${ns.name}/env/` } });
    await ns.expectData('Secret', 'db', { host: 'h' });
  });

  test("a backend's prefix shows where it applies, and where it does not", async () => {
    const [ns] = await fleet.namespaces(1);
    const prefix = `teams/${ns.name}/`;
    const aws = { service: 'SecretsManager', region: 'us-east-1', prefix };
    await ns.apply('ExternalBackend', 'aws', { spec: { provider: { aws } } });
    await fleet.put(`${prefix}env/host`, 'h');
    await ns.externalSecret('db', `${prefix}env/host`);
    expect(await messageOf(ns, 'KeyNotFound')).toContain(`it is ${prefix}${prefix}env/host.`);
    const find = (path) => many(ns, { find: { path, name: { regexp: 'host$' } } });
    await find('env/');
    expect(await messageOf(ns, 'Forbidden')).toContain(
      `prefix does not apply to find.path. To search under it, give "${prefix}env/".`,
    );
    await find(`${prefix}env/`);
    await ns.expectReady('ExternalSecret', 'db');
  });

  test("a reference without its kind is told of the cluster's backend of that name", async () => {
    const [ns] = await fleet.namespaces(1);
    const { name } = ns;
    await fleet.put(`teams/${name}/db`, 'x');
    const sync = (kind) =>
      ns.externalSecret('db', `teams/${name}/db`, { backendRef: { name, kind } });
    await ns.backend('SecretsManager', name, 'ClusterExternalBackend');
    await sync();
    expect(await messageOf(ns, 'BackendNotFound')).toContain('kind: ClusterExternalBackend');
    await sync('ClusterExternalBackend');
    await ns.expectReady('ExternalSecret', 'db');
    await ns.delete('ClusterExternalBackend', name);
    expect(await messageOf(ns, 'BackendNotFound')).toContain('Create it');
  });
}
