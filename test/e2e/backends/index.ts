import { afterAll, afterEach, beforeAll, describe } from '@jest/globals';
import { Relay } from '../../support/relay.ts';
import aws from './aws.ts';
import badInput from './bad-input.ts';
import consul from './consul.ts';
import contract from './contract.ts';
import following from './following.ts';
import history from './history.ts';
import issuedTokens from './issued-tokens.ts';
import leases from './leases.ts';
import parameterStore from './parameter-store.ts';
import replica from './replica.ts';
import stagingLabels from './staging-labels.ts';
import standIns from './stand-ins.ts';
import { callServer, storesOf } from './stores.ts';
import vaultLogins from './vault-logins.ts';
import vaultTokens from './vault-tokens.ts';
import vault from './vault.ts';

export default function suite(fleet) {
  fleet.startSuite('backends');
  // What is checked every second would also keep the queues from running empty.
  fleet.deleteTenantsAfterEach();

  const relays = {};

  beforeAll(async () => {
    const { servers } = fleet.stack;
    for (const name of ['vault', 'consul']) relays[name] = await Relay.start(servers[name].url);
    await fleet.grant({ servers: [relays.vault.url, relays.consul.url] });
    await callServer(servers.vault, 'PUT', 'sys/mounts/old/kv', { type: 'kv' });
  });

  afterEach(() => {
    for (const relay of Object.values(relays)) relay.intercept = undefined;
  });

  afterAll(() => Object.values(relays).forEach((relay) => relay.stop()));

  /** A new namespace with the backend `store`, and Vault's root token in the Secret `tokens`. */
  async function tenantOf(provider) {
    const [namespace] = await fleet.namespaces();
    await namespace.apply('Secret', 'tokens', {
      stringData: { vault: fleet.stack.servers.vault.token },
    });
    await namespace.apply('ExternalBackend', 'store', { spec: { provider } });
    return namespace;
  }

  describe('bad input:', () => badInput(fleet));
  describe('a backend in AWS', () => aws(fleet, tenantOf));
  describe('a replica', () => replica(fleet, tenantOf));
  describe.each(Object.entries(storesOf(fleet, relays)))('%s', (_, store) =>
    following(fleet, store, tenantOf),
  );
  describe('the rules of a store:', () => contract(fleet));
  describe('a stand-in:', () => standIns(fleet));
  describe('the stand-in for Secrets Manager', () => stagingLabels(fleet));
  describe('the history of', () => history(fleet, relays));
  describe('a folder in Parameter Store', () => parameterStore(fleet));
  describe('Consul', () => consul(fleet, tenantOf));
  describe("Vault's tokens:", () => vaultTokens(fleet, relays, tenantOf));
  describe('a login to Vault', () => vaultLogins(fleet, relays, tenantOf));
  describe('a lease of Vault', () => leases(fleet, relays));
  describe('an issued token', () => issuedTokens(fleet));
  describe('Vault', () => vault(fleet, relays, tenantOf));
}
