import { expect, test } from '@jest/globals';
import { eso, imported } from '../../support/import.ts';
import { syncOnce } from '../../support/memory-sync.ts';

const slamdev = (...given) => ({
  ...eso(...given),
  apiVersion: 'external-secrets-operator.slamdev.net/v1alpha1',
});
const backend = (type) => slamdev('ExternalBackend', 'memory', { type, secretName: 'login' });
const login = (stringData) => ({ ...eso('Secret', 'login'), apiVersion: 'v1', stringData });
const reader = (kind, ...keys) => slamdev(kind, 'db', { backendName: 'memory', keys });

test('a backend gets its server from its Secret, and the token stays there', async () => {
  const { ours, faults } = await imported([
    backend('Vault'),
    login({ addr: 'https://user:hunter2@vault.example.com:8200/', token: 'hunter2' }),
    reader('ExternalConfigMap', 'kv/app'),
  ]);
  expect(faults).toEqual([]);
  expect(ours.map(({ kind }) => kind)).toEqual(['ExternalBackend', 'ExternalConfigMap']);
  expect(ours[0].spec.provider.vault).toEqual({
    server: 'https://vault.example.com:8200',
    auth: { tokenSecretRef: { name: 'login', key: 'token' } },
  });
  expect(JSON.stringify(ours)).not.toContain('hunter2');
});

test('without that Secret the server must be given, and until then its readers stay too', async () => {
  const objects = [backend('Consul'), reader('ExternalSecret', 'app')];
  expect(await imported(objects)).toMatchObject({
    ours: [],
    faults: [expect.stringContaining('--server'), expect.stringContaining('cannot be imported')],
  });
  const { ours } = await imported(objects, { server: 'consul:8500' });
  expect(ours[0].spec.provider.consul.server).toBe('http://consul:8500');
});

test('a key of Consul is read as a value or as a folder, into names of variables', async () => {
  const { ours } = await imported([
    backend('Consul'),
    login({ httpAddr: 'consul:8500' }),
    reader('ExternalSecret', 'app', 'shared/log-level', 'missing'),
  ]);
  const remote = { 'app/db-host': 'h', 'app/port': '1', 'shared/log-level': 'info' };
  expect(ours[0].spec.provider.consul.auth).toBeUndefined();
  expect((await syncOnce(ours[1].spec, remote)).data).toEqual({
    DB_HOST: 'h',
    PORT: '1',
    LOG_LEVEL: 'info',
  });
});
