import { afterAll, beforeAll, describe } from '@jest/globals';
import credentials from './tenants/credentials.ts';
import keys from './tenants/keys.ts';
import inNamespaces from './tenants/namespaces.ts';
import { startStores } from './tenants/stores.ts';

let stores;
beforeAll(async () => {
  stores = await startStores();
});
afterAll(() => stores.stop());

describe('of keys in AWS', () => keys(() => stores));
describe('of tenants in one warm process', () => credentials(() => stores));
describe('of namespaces', () => inNamespaces(() => stores));
