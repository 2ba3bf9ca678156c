import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { DynamoDBDocument } from '@aws-sdk/lib-dynamodb';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { unzipSync } from 'fflate';
import { readConfig } from '../../../cdk/app/config.ts';
import { defineStacks } from '../../../cdk/app/stacks.ts';
import { translate } from '../../../cdk/terraform/resources/index.ts';
import { literal } from '../../../cdk/terraform/syntax.ts';
import { appIn, writeModule } from '../../../cdk/terraform/write-module.ts';
import { awsEnvironment, clientOptions } from '../../../src/local/aws/account.ts';
import { startStandIns } from '../../../src/local/aws/stand-ins.ts';
import { LocalFunction } from '../../../src/local/lambda/function.ts';
import { localUrl, Site } from '../../../src/local/site.ts';
import { ensureTools } from '../../../src/local/tools.ts';
import { Workspace } from '../../../src/local/workspace.ts';
import { Deployment } from '../../support/aws/deployment.ts';
import {
  factsInModule,
  factsInTemplate,
  isPartOf,
  nameOf,
} from '../../support/aws/module-facts.ts';
import { evaluated, installTofu, providerFor, scratchFolder } from '../../support/aws/tofu.ts';

const config = `${readFileSync('examples/fleet.yaml', 'utf8')}
  edge: { account: 222222222222, worker: true, grants: [*teams] }
  own: { createAccessEntry: false, createPodIdentityAssociation: false }
tags: { team: platform }
`;
const places = {
  cell: { account: '111111111111', region: 'eu-west-1' },
  'spoke_222222222222_eu-west-1': { account: '222222222222', region: 'eu-west-1' },
  'spoke_111111111111_us-east-1': { account: '111111111111', region: 'us-east-1' },
};
const isRegistry = (resource) => nameOf(resource) === 'Registry';
const installing = 15 * 60_000;

/** What the constructs' resource of that name has for an attribute. */
function valueIn(constructs, name, field) {
  if (name in places) {
    const { account, region } =
      name === 'cell' ? constructs.resources.find(isRegistry) : places[name];
    return { account_id: account, region, partition: 'aws', dns_suffix: 'amazonaws.com' }[field];
  }
  const it = constructs.resources.find((each) => nameOf(each) === name);
  if (field === 'event_bus_name') return it.Properties.EventBusName ?? 'default';
  if (field === 'function_name') return it.Properties.FunctionName ?? it.name;
  return { arn: it.arn.replace(/:\*$/, ''), url: it.ref }[field] ?? it.name;
}

/** Writes the module for a config, and synthesizes the constructs for it too. */
async function bothWays(tofu, file, folder) {
  await writeModule(file, folder);
  const written = JSON.parse(readFileSync(join(folder, 'outrigger.tf.json'), 'utf8'));
  const app = appIn(scratchFolder());
  defineStacks(app, readConfig(file));
  const constructs = new Deployment(app);
  const module = await evaluated(tofu, folder, written, (...reference) =>
    valueIn(constructs, ...reference),
  );
  const resources = Object.entries(module.resource).flatMap(([type, all]) =>
    Object.entries(all).map(([name, body]) => ({ type, name, body })),
  );
  return { constructs, module, resources };
}

/** CloudFormation goes back to this when the property is taken away. Terraform has to be told. */
function withDefaults(resource) {
  if (resource.Type !== 'AWS::DynamoDB::Table') return resource;
  const Properties = { SSESpecification: { SSEEnabled: false }, ...resource.Properties };
  return { ...resource, Properties };
}

function expectTheSame({ constructs, resources }) {
  const { account, region } = constructs.resources.find(isRegistry);
  const unmatched = new Set(resources);
  for (const resource of constructs.resources) {
    if (resource.Type === 'AWS::CloudFormation::Stack') continue;
    const name = nameOf(resource);
    const parts = resources.filter((each) => isPartOf(resource, each));
    for (const part of parts) {
      unmatched.delete(part);
      expect(resource).toMatchObject(
        places[part.body.provider?.replace('aws.', '')] ?? { account, region },
      );
    }
    expect({ [name]: factsInModule(parts, resource) }).toEqual({
      [name]: factsInTemplate(withDefaults(resource), constructs),
    });
  }
  expect([...unmatched]).toEqual([]);
}

export default function terraform() {
  let site, endpoint, tofu, root, constructs, module, resources;
  const named = (name) => resources.find((each) => each.name === name).body;

  beforeAll(async () => {
    site = new Site(await Workspace.claim(scratchFolder()), await ensureTools(() => undefined));
    endpoint = localUrl((await startStandIns(site, undefined)).moto);
    tofu = await installTofu(endpoint);
    root = scratchFolder();
    const file = join(root, 'outrigger.yaml');
    writeFileSync(file, config);
    ({ constructs, module, resources } = await bothWays(tofu, file, join(root, 'outrigger')));
  }, installing);
  afterAll(() => site?.stop());

  test('passes `tofu validate` and `tofu plan`, with a provider for each place and its own tags', async () => {
    const spokes = Object.keys(places).slice(1);
    const providers = ['aws', ...spokes.map((name) => `aws.${name}`)];
    const main = {
      provider: {
        aws: [providerFor(places.cell), ...spokes.map((name) => providerFor(places[name], name))],
      },
      module: {
        outrigger: {
          source: './outrigger',
          tags: { stage: 'test' },
          eks_depends_on: ['${terraform_data.cluster.id}'],
          providers: Object.fromEntries(providers.map((name) => [name, name])),
        },
      },
      // As a `helm_release` would, which needs the clusters' names at the time of the plan.
      resource: {
        terraform_data: {
          cluster: {},
          release: { for_each: '${module.outrigger.clusters}', input: '${each.value.values}' },
        },
      },
    };
    writeFileSync(join(root, 'main.tf.json'), JSON.stringify(main));
    await tofu(root, 'init');
    expect(JSON.parse(await tofu(root, 'validate', '-json'))).toMatchObject({
      valid: true,
      diagnostics: [],
    });
    const plan = await tofu(root, 'plan');
    expect(plan).toContain(`Plan: ${resources.length + 7} to add, 0 to change, 0 to destroy.`);
    expect(plan).toMatch(/"stage" = "test"\n.*"team" += "platform"/);
    expect(plan).not.toContain('Warning:');
  });

  test("has the constructs' resources and no others, each in its place, with the same settings and policies", () => {
    expectTheSame({ constructs, resources });
  });

  test('has them too for a config that leaves the account and the region to the provider', async () => {
    expectTheSame(await bothWays(tofu, 'outrigger.yaml', scratchFolder()));
  });

  test("outputs each cluster's Helm values, the chart, and what is left to the user in EKS", () => {
    const { clusters, chart } = module.output;
    expect(
      Object.values(clusters.value)
        .map(({ values }) => values)
        .sort(),
    ).toEqual(
      Object.keys(constructs.outputs)
        .filter((key) => key.endsWith('Values'))
        .map((key) => constructs.outputs[key])
        .sort(),
    );
    for (const { release, namespace, values } of Object.values(clusters.value))
      expect(JSON.parse(values)).toMatchObject({ name: release, namespace });
    expect(existsSync(join(chart.value, 'Chart.yaml'))).toBe(true);
    expect(clusters.depends_on).toContain(
      'aws_eks_pod_identity_association.Cluster-staging_PodIdentity',
    );

    expect(
      resources.filter(({ type, name }) => type.includes('eks') && name.includes('-own_')),
    ).toEqual([]);
    const { access_entry, pod_identity_association } = clusters.value.staging;
    expect(named('Cluster-staging_AccessEntry')).toMatchObject(access_entry);
    expect({ disable_session_tags: false, ...named('Cluster-staging_PodIdentity') }).toMatchObject(
      pod_identity_association,
    );
    expect(JSON.stringify(clusters.value.own)).toBe(
      JSON.stringify(clusters.value.staging).replaceAll('staging', 'own'),
    );
    const left = JSON.parse(constructs.outputs.CellOwnEks);
    expect([left.accessEntry.principalArn, left.podIdentityAssociation.roleArn]).toEqual([
      clusters.value.own.access_entry.principal_arn,
      clusters.value.own.pod_identity_association.role_arn,
    ]);
  });

  test("puts the config's tags on everything that takes them, in spokes and on the endpoint too", () => {
    const untagged = resources.filter(({ body }) => body.tags && body.tags.team !== 'platform');
    // CloudFormation has no tags for these.
    expect(new Set(untagged.map(({ type }) => type))).toEqual(new Set(['aws_iam_policy']));
    expect(named('receive_Function').tags).toEqual({ team: 'platform' });
  });

  test('keeps the durable tables and the logs, and makes nothing before what it needs', () => {
    const kept = resources.filter(
      ({ body }) =>
        body.skip_destroy ?? (body.lifecycle?.prevent_destroy && body.deletion_protection_enabled),
    );
    expect(kept.map(({ name }) => name).sort()).toEqual([
      'Registry',
      'State',
      ...['notify', 'receive', 'reconcile', 'register'].map((job) => `${job}_Logs`),
    ]);
    expect(named('Cluster-staging_AccessEntry').depends_on).toContain('var.eks_depends_on');
    expect(named('reconcile_Function').depends_on).toContain(
      'aws_iam_role_policy.reconcile_Role_Work',
    );
    expect(named('Cluster-staging_Entry_Removal').depends_on).toContain(
      'aws_iam_role_policy_attachment.Cluster-staging_Reader_Policy1',
    );
  });

  test('keeps the key and the holds of a registry entry that it stores again, and removes it with its cluster', async () => {
    const bundle = scratchFolder();
    for (const [path, content] of Object.entries(
      unzipSync(readFileSync(named('register_Function').filename)),
    )) {
      mkdirSync(dirname(join(bundle, path)), { recursive: true });
      writeFileSync(join(bundle, path), content);
    }
    const TableName = 'registry';
    const client = new DynamoDB(clientOptions(endpoint, 'test'));
    const { KeySchema, AttributeDefinitions, BillingMode } =
      constructs.resources.find(isRegistry).Properties;
    await client.createTable({ TableName, KeySchema, AttributeDefinitions, BillingMode });
    const table = DynamoDBDocument.from(client);
    const stored = async () => (await table.scan({ TableName })).Items;
    const register = new LocalFunction(site, 'register', bundle, {
      ...awsEnvironment(endpoint, 'register'),
      OUTRIGGER_REGISTRY_TABLE: TableName,
    });
    const [entry, removal] = ['Entry', 'Entry_Removal'].map((id) => named(`Cluster-staging_${id}`));
    expect([entry.lifecycle_scope, removal.lifecycle_scope]).toEqual([undefined, 'CRUD']);
    const store = (changes) => {
      const { Cluster, Entry } = JSON.parse(entry.input);
      return register.invoke({
        Cluster,
        Entry: JSON.stringify({ ...JSON.parse(Entry), ...changes }),
      });
    };
    const tell = (action) =>
      register.invoke({ ...JSON.parse(removal.input), tf: { action, prev_input: null } });
    try {
      await store({});
      const hold = { by: 'arn', time: '2026-01-01T00:00:00Z', source: 'a', backend: '', kept: [] };
      await table.put({
        TableName,
        Item: { ...(await stored())[0], orders: { holds: [hold] }, ordersSerial: 1 },
      });
      const [before] = await stored();
      expect(before.grants[0].secretsManager).toEqual(['teams/${namespace}/*']);

      expect(await store({ grants: [{ namespaces: ['Team'] }] })).toMatchObject({ ok: false });
      expect(await tell('create')).toMatchObject({ ok: true });
      await store({ revision: 'next' });
      expect(await stored()).toMatchObject([{ ...before, revision: 'next' }]);
      await tell('delete');
      expect(await stored()).toEqual([]);
    } finally {
      await register.kill();
      client.destroy();
    }
  });

  test('keeps any text as text, whatever stands next to it', async () => {
    const pieces = ['', '$', '%', '{', '}', '${a}', '%{a}', '$${', '"', '\\'];
    const pairs = pieces.flatMap((a) => pieces.map((b) => a + b));
    const texts = pairs.flatMap((a) => pieces.map((b) => [a, b]));
    const output = texts.map(([a, b]) => `${literal(a)}${literal(b)}\${"-"}`);
    const result = await evaluated(tofu, root, { output });
    expect(result.output).toEqual(texts.map(([a, b]) => `${a}${b}-`));
  });

  test.each([
    ['AWS::S3::Bucket', {}, 'Extra: AWS::S3::Bucket has no translation'],
    ['AWS::SQS::Queue', { DelaySeconds: 1 }, 'Extra: The property DelaySeconds has no translation'],
    [
      'AWS::DynamoDB::Table',
      { TimeToLiveSpecification: { Later: true } },
      /TimeToLiveSpecification.*"Later"/,
    ],
  ])('refuses a %s with %j, in place of leaving something out', (type, properties, message) => {
    const source = { type, properties, name: 'Extra', path: ['Extra'] };
    expect(() => translate(source, 'cell')).toThrow(message);
  });

  test("writes into no folder that has somebody else's files", async () => {
    await expect(writeModule('outrigger.yaml', root)).rejects.toThrow('holds other files');
  });
}
