// The providers whose stores are stand-ins. The other stores are in test/e2e/backends.
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import storeRules, { behind } from '../../contract/rules/store.ts';
import { accessTo } from '../../contract/stores/access.ts';
import startAzure from '../../contract/stores/azurekv.ts';
import startBitwarden from '../../contract/stores/bitwarden.ts';
import startDoppler from '../../contract/stores/doppler.ts';
import startGoogle from '../../contract/stores/gcpsm.ts';
import startInfisical from '../../contract/stores/infisical.ts';
import startOnePassword from '../../contract/stores/onepassword.ts';
import startWebhook from '../../contract/stores/webhook.ts';
import { Relay } from '../../support/relay.ts';
import { secretOf, tenantWith } from '../../support/tenant.ts';
import azurekv from './stores/azurekv.ts';
import bitwarden from './stores/bitwarden.ts';
import doppler from './stores/doppler.ts';
import fake from './stores/fake.ts';
import gcpsm from './stores/gcpsm.ts';
import infisical from './stores/infisical.ts';
import onePassword from './stores/onepassword.ts';
import webhook from './stores/webhook.ts';

const cloud = { hasVendor: true, keepsOld: true, hasTags: true, takesPushes: true };
const upperCase = { isUpperCase: true, keyOf: (prefix, name) => `${prefix}_${name}` };
/** A `find` names a field by its label, and the vendor's client reads the field `password`. */
const withOwnLabel = (standIn, title, text) =>
  standIn.putItem({
    title,
    fields: [
      ['password', text],
      [title, text],
    ],
  });

describe.each([
  ['gcpsm', startGoogle, gcpsm, cloud],
  ['azurekv', startAzure, azurekv, { ...cloud, hasNoCas: true }],
  ['onepassword', startOnePassword, onePassword, { hasVendor: true, putMatch: withOwnLabel }],
  ['bitwardensecretsmanager', startBitwarden, bitwarden, {}],
  ['doppler', startDoppler, doppler, { hasVendor: true, ...upperCase }],
  ['infisical', startInfisical, infisical, { hasVendor: true, keepsOld: true }],
  // Its 404 is all that a webhook can say of a key that is gone.
  ['webhook', startWebhook, webhook, { canList: false, but: "is behind a proxy's 404" }],
])('%s', (name, start, particulars, { putMatch, but, ...traits }) => {
  const site = {};
  beforeAll(async () => {
    site.store = await start();
    site.relay = await Relay.start(site.store.url);
    if (site.store.standIn) site.store.standIn.pageSize = 3;
  });
  afterAll(() => Promise.all([site.store.stop(), site.relay.stop()]));
  const access = (options) => accessTo(name, site.store, { url: site.relay.url, ...options });
  const relayed = behind(() => site.relay);

  test('is read through the backend on its page of the manual', async () => {
    const { url, token, clientId, clientSecret, organizationID, projectID } = site.store;
    const page = name.replace('secretsmanager', '');
    const [, yaml] = /^```yaml\n([^]*?)^```$/m.exec(
      readFileSync(`docs/reference/backends/${page}.md`, 'utf8'),
    );
    const local = yaml
      .replace(/https:\/\/[\w.:-]+/, url)
      .replace(/(?<=organizationID: ).*/, organizationID)
      .replace(/(?<=projectID: )2.*/, projectID);
    const objects = parseAllDocuments(local).map((each) => each.toJS());
    const { provider } = objects.find(({ kind }) => kind === 'ExternalBackend').spec;
    const login = Object.fromEntries(
      Object.entries({ token, clientId, clientSecret }).filter(([, text]) => text),
    );
    const tenant = tenantWith({
      ...access({ url, grant: { servers: [url], audiences: ['//iam.googleapis.com/*'] } }),
      provider,
      objects: [
        ...objects.filter(({ kind }) => kind === 'ServiceAccount'),
        secretOf(page, login, { 'external-secrets.io/type': 'webhook' }),
      ],
    });
    await site.store.put('MANUAL', 'v');
    expect(await tenant.value({ key: 'MANUAL' })).toBe('v');
  });

  particulars(site, (options) => tenantWith(access(options)));
  storeRules({
    ...traits,
    ...relayed,
    faults: relayed.faults.filter((fault) => fault !== but),
    access,
    putMatch: putMatch && ((...entry) => putMatch(site.store, ...entry)),
    ...Object.fromEntries(
      ['put', 'remove', 'tag', 'vendor'].map((verb) => [
        verb,
        (...inputs) => site.store[verb](...inputs),
      ]),
    ),
  });
});

describe('fake', () => {
  const values = new Map();
  fake();
  storeRules({
    ...{ isCalled: false, hasLogin: false },
    put: (key, value) => values.set(key, value),
    remove: (key) => values.delete(key),
    access: () => ({
      provider: { fake: { data: Array.from(values, ([key, value]) => ({ key, value })) } },
    }),
  });
});
