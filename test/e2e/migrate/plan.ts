import { expect, test } from '@jest/globals';
import { EsoSecret, EsoStore, reading, syncedByEso } from '../../support/objects/eso.ts';
import { entry } from '../../support/pusher.ts';
import { esoTenant } from './site.ts';

const manifest = ({ apiVersion, kind }, name, spec) =>
  `---\n${JSON.stringify({ apiVersion, kind, metadata: { name }, spec })}\n`;

export default function plan(fleet) {
  test('exits 0 if no key would change and 1 if any would, shows no value, and writes nothing', async () => {
    const { ns, key, run } = await esoTenant(fleet, { same: 'one', edited: 'two', gone: 'three' });
    await syncedByEso(ns, 'db', reading(key), { same: 'one', edited: 'two', gone: 'three' });
    const kinds = ['Secret', 'ExternalSecret', 'ExternalBackend', EsoSecret, EsoStore];
    const all = () => Promise.all(kinds.map(async (kind) => (await ns.get(kind)).items));
    const before = await all();
    expect(await run(['plan', '--from-cluster'])).toEqual({
      status: 0,
      stdout: 'Of 1 target, 0 would change, 1 would not.\n',
      stderr: '',
    });

    await fleet.put(key, JSON.stringify({ same: 'one', edited: 'four', added: 'five' }));
    const files = ['db', 'new'].map((name) => manifest(EsoSecret, name, reading(key)));
    expect(await run(['plan', '-'], files.join(''))).toEqual({
      status: 1,
      stdout: [
        ...[`Secret ${ns.name}/db would be changed`, '  + added', '  ~ edited', '  - gone'],
        ...[`Secret ${ns.name}/new would be created`, '  + added', '  + edited', '  + same'],
        'Of 2 targets, 2 would change, 0 would not.\n',
      ].join('\n'),
      stderr: '',
    });
    const { stdout } = await run(['plan', '-', '--json'], files[0]);
    expect(JSON.parse(stdout)).toMatchObject({
      plans: [{ added: ['added'], removed: ['gone'] }],
      errors: [],
    });
    expect(stdout).not.toMatch(/four|five/);
    expect(await all()).toEqual(before);
  });

  test('promises no Secret that would be Forbidden, unless it is told to ignore the grants', async () => {
    const { ns, run } = await esoTenant(fleet);
    await fleet.put('private/plan', JSON.stringify({ password: 'hunter2' }));
    const file = manifest(EsoSecret, 'db', reading('private/plan'));
    const apiVersion = 'generators.external-secrets.io/v1alpha1';
    const token = { region: 'us-east-1', role: 'arn:aws:iam::111111111111:role/ungranted' };
    const issuers = Object.entries({
      ECRAuthorizationToken: token,
      ClusterGenerator: {
        kind: 'ECRAuthorizationToken',
        generator: { ecrAuthorizationTokenSpec: token },
      },
    }).flatMap(([kind, spec]) => [
      manifest({ apiVersion, kind }, 'ecr', spec),
      manifest(EsoSecret, kind.toLowerCase(), {
        dataFrom: [{ sourceRef: { generatorRef: { apiVersion, kind, name: 'ecr' } } }],
      }),
    ]);
    const files = [file, ...issuers].join('');
    const refused = await run(['plan', '-'], files);
    expect(refused.stderr).toMatch(/ecrauthorizationtoken: Forbidden: .*role\/ungranted/);
    expect(refused.stderr).toMatch(/clustergenerator: Forbidden: .*role\/ungranted/);
    expect(refused.stderr).toMatch(
      new RegExp(`db: Forbidden: .* no grant for private/plan .* teams/${ns.name}/\\*`),
    );
    expect([refused.status, refused.stdout]).toEqual([2, expect.not.stringContaining('created')]);
    expect(await run(['plan', '-', '--ignore-grants'], files)).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/db would be created[^]*Of 3 targets, 3 would change/),
    });
  });

  test('reads a Kubernetes store as its ServiceAccount, and says that a store cannot act as ESO did', async () => {
    const { ns, run } = await esoTenant(fleet);
    await ns.apply('ServiceAccount', 'app');
    const kubernetes = { remoteNamespace: ns.name, auth: { serviceAccount: { name: 'app' } } };
    const files = Object.entries({ kubernetes, gcpsm: { projectID: 'shop' } }).flatMap(
      ([name, spec]) => [
        manifest(EsoStore, name, { provider: { [name]: spec } }),
        manifest(EsoSecret, name, reading('source', { secretStoreRef: { name } })),
      ],
    );
    const { stderr } = await run(['plan', '-'], files.join(''));
    expect(stderr).toMatch(
      /kubernetes: AccessDenied: .*Role.*\n.*gcpsm: Forbidden: .*own identity/,
    );
  });

  test('says what a PushSecret would write, and writes nothing', async () => {
    const { ns, key: unwritable, values, run } = await esoTenant(fleet);
    const key = `shared/pushed/${ns.name}`;
    await fleet.put(key, JSON.stringify(values));
    await fleet.secrets.tagResource({
      SecretId: key,
      Tags: [{ Key: 'managed-by', Value: 'external-secrets' }],
    });
    await ns.apply('Secret', 'out', { stringData: { v: 'new' } });
    const kind = { apiVersion: 'external-secrets.io/v1alpha1', kind: 'PushSecret' };
    const spec = {
      ...{ secretStoreRefs: [{ name: 'aws' }], selector: { secret: { name: 'out' } } },
      data: [entry('v', key, 'password'), entry('v', `${key}2`)],
    };
    const before = await fleet.secrets.describeSecret({ SecretId: key });
    const { status, stdout } = await run(['plan', '-'], manifest(kind, 'out', spec));
    expect([status, stdout.replace(/SecretsManager.*us-east-1\//g, '')]).toEqual([
      1,
      `${key} would be changed\n  ~ password\n${key}2 would be created\nOf 2 targets, 2 would change, 0 would not.\n`,
    ]);
    expect({ ...(await fleet.secrets.describeSecret({ SecretId: key })), $metadata: 0 }).toEqual({
      ...before,
      $metadata: 0,
    });
    await expect(fleet.secrets.describeSecret({ SecretId: `${key}2` })).rejects.toThrow(
      "can't find",
    );
    const elsewhere = manifest(kind, 'out', { ...spec, data: [entry('v', unwritable)] });
    expect((await run(['plan', '-'], elsewhere)).stderr).toMatch(
      /Forbidden: .* no grant for teams/,
    );
  });

  test('shows no key that a template makes, as that may be a value', async () => {
    const { key, run } = await esoTenant(fleet);
    const target = { template: { templateFrom: [{ literal: '{{ .password }}: x' }] } };
    const { stdout } = await run(
      ['plan', '-'],
      manifest(EsoSecret, 'db', reading(key, { target })),
    );
    expect(stdout.split('\n')[1]).toBe('  + (a key from a template)');
  });

  test("exits 2 for what it cannot tell, and calls no server on a file's word alone", async () => {
    const { ns, key, values, run } = await esoTenant(fleet);
    await syncedByEso(ns, 'db', reading(key), values);
    await ns.apply('Secret', 'token', { stringData: { token: 'root' } });
    const auth = { tokenSecretRef: { name: 'token', key: 'token' } };
    const vault = { server: 'http://127.0.0.1:1', auth };
    const files = [
      manifest(EsoSecret, 'db', reading(key)),
      manifest(EsoSecret, 'lost', reading('shared/no-such-key')),
      manifest(EsoStore, 'vault', { provider: { vault } }),
      manifest(EsoSecret, 'far', reading('db', { secretStoreRef: { name: 'vault' } })),
    ];
    expect((await run(['plan', '-'], files.join(''))).stderr).toMatch(
      /far: Forbidden: .* no grant for the server/,
    );
    const restore = await fleet.grant({ namespaces: [ns.name], servers: [vault.server] });
    await fleet.send(ns.cluster, { v: 1, type: 'heartbeat' });
    await fleet.stack.idle();
    const { status, stdout, stderr } = await run(['plan', '-'], files.join('')).finally(restore);
    expect([status, stdout]).toEqual([
      2,
      'Of 3 targets, 0 would change, 1 would not, 2 could not be checked.\n',
    ]);
    expect(stderr).toMatch(/lost: KeyNotFound: .*\n.*far: Forbidden: .*--allow-server/);

    const keep = ['--keep', 'ExternalSecret/lost,SecretStore/vault'];
    expect(await run(['plan', '-', ...keep], files.join(''))).toMatchObject({
      status: 0,
      stdout:
        'Of 1 target, 0 would change, 1 would not.\nNot planned: 3 kept with ESO, 0 refused.\n',
    });
  });

  test('says so if its input is empty, as after a build that failed', async () => {
    const { run } = await esoTenant(fleet);
    expect((await run(['plan', '-'], '')).stderr).toBe('note: found nothing to plan\n');
  });
}
