// The rules of every store, for those that the stack runs. The stand-ins have them in test/unit/providers.
import { afterAll, beforeAll, beforeEach, describe } from '@jest/globals';
import storeRules, { behind } from '../../contract/rules/store.ts';
import { Namespace } from '../../support/cluster.ts';
import { Relay } from '../../support/relay.ts';
import { secretOf } from '../../support/tenant.ts';
import { asFunction } from './direct.ts';
import { storesOf } from './stores.ts';

const tokenSecretRef = { name: 'login', key: 'token' };

export default function contract(fleet) {
  const relays = {};
  const stores = storesOf(fleet, relays);
  const inFolder = ({ root }) => ({
    keyOf: (prefix, name) => `${root}/${prefix}/${name}`,
    pathOf: (prefix) => `${root}/${prefix}/`,
  });

  // These rules call the stores themselves, and write hundreds of keys that no object reads.
  beforeEach(() => fleet.stop('eventbridge'));

  /** A relay of its own, so that no store has to wait because the last was throttled. */
  function withRelay(name, start) {
    beforeAll(async () => void (relays[name] = await start()));
    afterAll(() => relays[name].stop());
    return behind(() => relays[name]);
  }

  describe.each([
    [
      'Secrets Manager',
      {
        versionPrefix: 'uuid/',
        overOnePage: 101,
        remove: (SecretId) =>
          fleet.secrets.deleteSecret({ SecretId, ForceDeleteWithoutRecovery: true }),
      },
    ],
    ['Parameter Store', { overOnePage: 11, asText: { encodeAsDecoded: true } }],
  ])('%s', (title, traits) => {
    const store = stores[title];
    let cluster;
    beforeAll(async () => void (cluster = await asFunction(fleet)));
    const answers = {
      'times out': () => new Promise(() => undefined),
      fails: () => ({ status: 500, json: { __type: 'InternalServerError' } }),
      throttles: () => ({ status: 400, json: { __type: 'ThrottlingException' } }),
    };
    const isOfStore = ({ service, caller }) =>
      ['secretsmanager', 'ssm'].includes(service) &&
      !fleet.recorder.roleOf(caller)?.includes('_access_');
    storeRules({
      ...{ ...store, ...traits, ...inFolder(store) },
      // The stand-in for AWS checks no signature.
      ...{ keepsOld: true, hasTags: true, hasLogin: false, takesPushes: true },
      pushedFolder: 'pushed/',
      writeCalls: () => fleet.backendCalls(`${store.root}/pushed/`).length,
      access: () => ({ provider: store.provider(), cluster }),
      ungranted: () => ({ cluster: { ...cluster, grants: [] } }),
      faults: Object.keys(answers),
      calls: () => fleet.backendCalls(`${store.root}/t`).length,
      play(fault) {
        fleet.stack.front.intercept =
          fault && ((call) => (isOfStore(call) ? answers[fault]() : undefined));
      },
    });
  });

  describe.each([
    // Vault sorts the fields, and its KV v2 rounds a long number.
    [
      'Vault KV v2',
      'vault',
      {
        takesPushes: true,
        keepsOld: true,
        hasTags: true,
        sample: '{"id":9007199254740991,"word":"ü"}',
      },
    ],
    [
      'Vault KV v1',
      'vault',
      {
        takesPushes: true,
        hasNoCas: true,
        isNeverChecked: true,
        sample: '{"id":12345678901234567890,"word":"ü"}',
      },
    ],
    ['Consul', 'consul', {}],
  ])('%s', (title, name, traits) => {
    const store = stores[title];
    storeRules({
      ...{ ...store, ...traits, ...inFolder(store) },
      ...withRelay(name, () => Relay.start(fleet.stack.servers[name].url)),
      access: ({ isStranger } = {}) => ({
        provider: { [name]: { ...store.provider()[name], auth: { tokenSecretRef } } },
        objects: [
          secretOf('login', {
            token: isStranger ? crypto.randomUUID() : fleet.stack.servers[name].token,
          }),
        ],
      }),
    });
  });

  describe('Kubernetes', () => {
    const admin = () => fleet.cluster('east').logins.admin;
    const source = () => new Namespace(fleet.cluster('east'), 'contract');
    beforeAll(() => source().apply('Namespace', 'contract'));
    const put = (key, value) => source().apply('Secret', key, { stringData: { value } });
    storeRules({
      ...withRelay('kubernetes', () => Relay.start(admin().server, undefined, admin().ca)),
      ...{ put, hasTags: true, overOnePage: 101, property: 'value', takesPushes: true },
      keyOf: (prefix, name) => `${prefix}-${name.toLowerCase()}`,
      unwrap: (match) => JSON.parse(match).value,
      remove: (key) => source().delete('Secret', key),
      tag: (key, labels) => source().edit('Secret', key, { metadata: { labels } }),
      access: ({ isStranger } = {}) => ({
        provider: {
          kubernetes: {
            server: { url: relays.kubernetes.url },
            remoteNamespace: 'contract',
            auth: { token: { bearerToken: tokenSecretRef } },
          },
        },
        objects: [secretOf('login', { token: isStranger ? 'stranger' : admin().token })],
      }),
    });
  });
}
