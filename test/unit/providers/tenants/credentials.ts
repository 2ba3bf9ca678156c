import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { backendIn, secretIn, warmProcess } from './process.ts';
import { accessKeyOf, accounts, regions } from './stores.ts';

const oneOf = (...values) => fc.constantFrom(...values);
const roleArn = (name) => `arn:aws:iam::${accounts[0]}:role/${name}`;
const ref = (key) => ({ name: 'login', key });
const serviceAccountRef = { name: 'login' };
const chain = (...steps) => steps.filter(Boolean).join(' > ');

const aws = (service, more) => ({ aws: { service, region: regions[0], ...more } });
const vault = (server, namespace, auth) => ({
  vault: { server, path: 'secret', version: 'v1', namespace, auth },
});
const within = (who, space) => (space ? `${who} in ${space}` : who);

/** Each way to log in: its provider, and who the store must then take the caller for. */
const logins = {
  reader: ({ service, cluster }) => [aws(service), chain('function', 'reader', cluster)],
  role: ({ service, cluster, role, extra }) => [
    aws(service, { role: roleArn(role), externalID: extra }),
    chain('function', 'reader', cluster, role, extra),
  ],
  keys: ({ service, secret, extra }) => {
    const secretRef = { accessKeyIDSecretRef: ref('id'), secretAccessKeySecretRef: ref('secret') };
    const additionalRoles = extra && [roleArn(extra)];
    return [aws(service, { auth: { secretRef }, additionalRoles }), chain(secret, extra)];
  },
  webIdentity: ({ service, jwt, role }) => [
    aws(service, { auth: { jwt: { serviceAccountRef } } }),
    chain(jwt, role),
  ],
  vaultToken: ({ url, secret, extra }) => [
    vault(url, extra, { tokenSecretRef: ref('secret') }),
    within(secret, extra),
  ],
  appRole: ({ url, secret, role, extra }) => [
    vault(url, extra, { appRole: { path: 'approle', roleId: role, secretRef: ref('secret') } }),
    within(chain(secret, 'approle', role, extra), extra),
  ],
  kubernetes: ({ url, jwt, role, extra }) => [
    vault(url, extra, { kubernetes: { mountPath: 'kube', role, serviceAccountRef } }),
    within(chain(jwt, 'kube', role, extra), extra),
  ],
  consul: ({ url, secret }) => [
    { consul: { server: url, auth: { tokenSecretRef: ref('secret') } } },
    secret,
  ],
};

const traits = {
  cluster: oneOf('east', 'west'),
  namespace: oneOf('a', 'b'),
  service: oneOf('SecretsManager', 'ParameterStore'),
  secret: oneOf('red', 'blue'),
  role: oneOf('web', 'batch'),
  extra: oneOf(undefined, 'x', 'y'),
  isClusterWide: fc.boolean(),
};
/** A cache mistakes one for another when they are nearly alike, so each differs in one trait. */
const neighbours = fc
  .tuple(fc.record(traits), fc.record(traits), fc.shuffledSubarray(Object.keys(traits)))
  .map(([first, other, changed]) => [
    first,
    ...changed.map((trait) => ({ ...first, [trait]: other[trait] })),
  ]);

function passOf(tenant, provider, url, ownKey) {
  const { cluster, namespace, secret, role, isClusterWide } = tenant;
  const annotations = { 'eks.amazonaws.com/role-arn': roleArn(role) };
  // A cluster that was restored from another's backup has its uids.
  const metadata = { namespace, name: 'login', uid: namespace, annotations };
  const backend = backendIn(isClusterWide ? undefined : namespace, { provider });
  const keys = { secretsManager: ['*'], parameterStore: ['/*'], roles: [roleArn('*')] };
  return {
    cluster,
    namespace,
    grants: [{ namespaces: ['*'], accounts, regions, ...keys, servers: [url] }],
    objects: [
      backend,
      secretIn(namespace, 'login', { id: accessKeyOf(secret), secret }),
      { apiVersion: 'v1', kind: 'ServiceAccount', metadata },
    ],
    spec: {
      backendRef: { kind: backend.kind, name: 'store' },
      data: [
        { secretKey: 'common', remoteRef: { key: 'shared/db' } },
        { secretKey: 'own', remoteRef: { key: ownKey } },
      ],
    },
  };
}

export default function credentials(stores) {
  test.each(Object.keys(logins))(
    'with %s, each gets what its own login reads, in turn or in one batch',
    async (login) => {
      const { url } = stores();
      const property = fc.asyncProperty(neighbours, fc.boolean(), async (tenants, isBatch) => {
        const sync = warmProcess();
        const check = async (tenant, index) => {
          const jwt = `jwt of ${tenant.cluster}/${tenant.namespace}`;
          const [provider, who] = logins[login]({ ...tenant, url, jwt });
          const result = await sync(passOf(tenant, provider, url, `own/${index}`));
          expect(result.message).toBeUndefined();
          const { common, own } = result.data;
          const callers = [common, own].map((value) => JSON.parse(value).caller);
          expect(callers.map((caller) => caller.who)).toEqual([who, who]);
          // A cluster's namespaces may share a reading, but never a session of its reader role.
          const isTagged = who.startsWith('function');
          expect(callers[1].namespace).toBe(isTagged ? tenant.namespace : undefined);
        };
        if (isBatch) await Promise.all(tenants.map(check));
        else for (const [index, tenant] of tenants.entries()) await check(tenant, index);
      });
      await fc.assert(property, { seed: 1, numRuns: 20 });
    },
  );

  test('a role or a server that another was granted is refused with no call', async () => {
    const { url, log } = stores();
    const ways = oneOf('role', 'vaultToken', 'appRole', 'kubernetes', 'consul');
    const property = fc.asyncProperty(fc.record(traits), ways, async (tenant, login) => {
      const sync = warmProcess();
      const pass = passOf(tenant, logins[login]({ ...tenant, url })[0], url, 'own/0');
      expect((await sync(pass)).message).toBeUndefined();
      log.calls = [];
      const elsewhere = { ...pass.grants[0], namespaces: [`${tenant.namespace}-*`] };
      const near = { roles: [roleArn(`${tenant.role}-*`)], servers: [url.slice(0, -1)] };
      const { reason } = await sync({
        ...pass,
        grants: [elsewhere, { namespaces: ['*'], ...near }],
      });
      expect([reason, log.calls]).toEqual(['Forbidden', []]);
    });
    await fc.assert(property, { seed: 1, numRuns: 25 });
  });
}
