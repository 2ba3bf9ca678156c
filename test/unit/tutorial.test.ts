import { expect, test } from '@jest/globals';
import { runController } from 'outrigger/testing';
import app from '../../examples/tutorial/app.ts';
import { delisting, listing } from '../../examples/tutorial/directory.ts';
import { isolation } from '../../examples/tutorial/isolation.ts';
import { usages } from '../../examples/tutorial/usage.ts';
import { crdsOf } from '../../src/tools/build/crds.ts';

test("the tutorial's app defines its own kinds beside the bundled ones", () => {
  expect(crdsOf(app).map(({ spec }) => spec.names.kind)).toEqual(
    expect.arrayContaining(['Website', 'Usage', 'ExternalSecret']),
  );
});

test('a Usage lists the Deployments that mount its ConfigMap', async () => {
  const objects = ['pages', 'other'].map((name) => ({
    ...{ apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name } },
    spec: { template: { spec: { volumes: [{ emptyDir: {} }, { configMap: { name } }] } } },
  }));
  const usage = { metadata: { name: 'u' }, spec: { configMap: 'pages' } };
  expect((await runController(usages, usage, { objects })).status).toEqual({
    deployments: ['pages'],
  });
});

test('only a namespace with the label is isolated', async () => {
  const childrenOf = async (labels) =>
    (await runController(isolation, { metadata: { name: 'shop', labels } })).children;
  expect(await childrenOf({ 'example.com/isolated': 'true' })).toMatchObject([
    { metadata: { namespace: 'shop' } },
  ]);
  expect(await childrenOf({})).toEqual([]);
});

test('a site is entered in the directory once, and taken out when it is deleted', async () => {
  const site = {
    metadata: { name: 's', uid: 'u' },
    spec: { pages: [] },
    status: { address: '10.0.0.7' },
  };
  await expect(runController(listing, site)).rejects.toThrow('Create the ConfigMap');
  const empty = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'websites' } };
  const objects = (await runController(listing, site, { objects: [empty] })).writes.map(
    ({ object }) => object,
  );
  expect(objects).toMatchObject([{ data: { u: '10.0.0.7' } }]);
  expect((await runController(listing, site, { objects })).writes).toEqual([]);

  const leaving = {
    ...site,
    metadata: { ...site.metadata, deletionTimestamp: '2026-01-01T00:00:00Z' },
  };
  expect((await runController(delisting, leaving, { objects })).writes[0].object.data).toEqual({});
});
