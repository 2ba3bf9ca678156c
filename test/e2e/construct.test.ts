// Runs after the other end-to-end tests, and holds what their stacks did against what the construct makes.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { account } from '../../src/local/aws/account.ts';
import { names } from '../../src/local/aws/resources.ts';
import { RegistryEntry } from '../../src/hosts/cell/tables/registry-entry.ts';
import { recordFile, tagContext } from '../support/aws/aws-calls.ts';
import { localCell } from '../support/aws/deployment.ts';
import { eventually } from '../support/eventually.ts';
import { actionsOf, allowing, allows } from '../support/aws/iam.ts';

/** What a role is allowed, though no stand-in sees it used. */
const unseen = {
  'logs:CreateLogStream': "Lambda writes a function's log under its role.",
  'logs:PutLogEvents': 'The same.',
  'sqs:GetQueueAttributes': 'Lambda refuses a mapping whose role lacks it.',
};

const suites = readdirSync('test/e2e')
  .filter((name) => existsSync(`test/e2e/${name}/index.ts`))
  .concat('manual', 'installed');
let records;
/** Each request of one of the cell's roles, with the deployments that its stack stood for. */
let requests;
let strangers;
/** Those of the command line. */
let commands;

beforeAll(async () => {
  const missing = () => suites.filter((name) => !existsSync(recordFile(name)));
  // The other workers may still be at their last files.
  await eventually(() => {
    const unrun = missing().filter((name) => !existsSync(`${recordFile(name)}.new`));
    if (unrun.length > 0) throw new Error(`Run all of test/e2e. ${unrun.join(', ')} did not.`);
  });
  await eventually(() => expect(missing()).toEqual([]), 900_000);
  records = Object.fromEntries(suites.map((name) => [name, recordOf(name)]));
  const all = Object.entries(records).flatMap(([suite, { entries, requests = [] }]) => {
    const cells = entries ? cellsOf(entries) : [];
    return requests.map((each) => ({ suite, cells, ...asRole(each, cells[0]) }));
  });
  requests = all.filter(({ principal }) => principal);
  commands = all.filter(({ key }) => key === 'viewer' || key === 'operator');
  strangers = all.filter((each) => !each.principal && !commands.includes(each));
}, 1_000_000);

/** The stand-in for SQS has an account of its own. */
const recordOf = (name) =>
  JSON.parse(readFileSync(recordFile(name), 'utf8').replaceAll(':000000000000:', `:${account}:`));

/** One for each way that the first cluster was reached, with every grant and every wave that a cluster ever had. */
function cellsOf(states) {
  const entries = states.filter((entry) => RegistryEntry.safeParse(entry).success);
  const clusters = [...Map.groupBy(entries, ({ name }) => name).values()];
  const distinct = (list) => [
    ...new Map(list.map((each) => [JSON.stringify(each), each])).values(),
  ];
  const orders = distinct(entries.flatMap(({ waves }) => waves?.orders ?? []));
  return distinct(clusters[0].map(({ access }) => access)).map((access) =>
    localCell(
      clusters.map((own, index) => ({
        ...own[0],
        ...(index === 0 && { access }),
        grants: distinct(own.flatMap(({ grants }) => grants)),
        waves: orders.length > 0 ? { orders } : undefined,
      })),
    ),
  );
}

function asRole({ key, role, tags, context, ...request }, cell) {
  const isOwn = role !== undefined && cell.policyOf(role) !== undefined;
  const principal = key === undefined ? isOwn && role : principalOf(key, request.resource, cell);
  return {
    ...request,
    key,
    principal,
    context: { ...context, ...tagContext('PrincipalTag', tags) },
  };
}

function principalOf(key, resource, cell) {
  if (key === 'eventbridge') return 'events.amazonaws.com';
  const [, job, cluster] = /^(watcher|worker)-(.*)/.exec(key) ?? [];
  if (job) {
    const name = names.role(job, cluster);
    return cell.resources.find((each) => each.name === name).arn;
  }
  if (key !== 'lambda') return cell.functionNamed(key)?.Role;
  const { FunctionName } = cell
    .ofType('AWS::Lambda::EventSourceMapping')
    .find(({ EventSourceArn }) => EventSourceArn === resource);
  return cell.resources.find(({ name }) => name === FunctionName).Properties.Role;
}

function isAllowed(request, cell) {
  const { principal, action, resource } = request;
  const theirs = cell.policyOf(resource);
  if (!principal.startsWith('arn:')) {
    const context = {
      'aws:SourceArn': cell.resources.find(({ Type }) => /::Rule$/.test(Type)).arn,
    };
    return allows(theirs, { ...request, context });
  }
  const own = cell.statementsOf(principal);
  // A role's trust must agree. Within an account, a queue's policy can only deny.
  if (theirs && action.startsWith('sts:')) return allows(own, request) && allows(theirs, request);
  return allows([...own, ...(theirs ?? [])], request);
}

/** Such as `reader`, whichever cluster's. */
const jobOf = (role) =>
  /_(watcher|worker|reader|access)_|(reconcile|notify|register|receive)/
    .exec(role)
    .findLast(Boolean);

test('no call is made that its role lacks', () => {
  expect(requests.length).toBeGreaterThan(500);
  const denied = requests
    .filter((request) => !request.cells.some((cell) => isAllowed(request, cell)))
    .map(
      ({ suite, principal, action, resource }) => `${suite}: ${principal} ${action} ${resource}`,
    );
  expect([...new Set(denied)]).toEqual([]);
});

test("every other call is made with a tenant's own keys, or under a role that it is granted", () => {
  const keys = new Set(strangers.flatMap(({ key }) => key ?? []));
  expect([...keys].filter((key) => !/^(anonymous|FIRSTKEY|SECONDKEY)$/.test(key))).toEqual([]);
});

test('the stacks that run as commands make no other kind of call', () => {
  const checked = new Set(requests.map(({ call }) => call));
  const logged = Object.values(records).flatMap(({ logged = [] }) => logged);
  expect(logged).toContain('secretsmanager:GetSecretValue');
  // A guide has that one made as a ServiceAccount's own role.
  expect(logged.filter((call) => !checked.has(call))).toEqual(['ecr:GetAuthorizationToken']);
});

/** A role's permissions one by one. Those of a cluster's roles are named without the resource, which varies. */
function permissionsOf(cell, role) {
  const job = jobOf(role);
  const label = (action, resource) =>
    /reader|access|watcher|worker/.test(job) ? `${job} ${action}` : `${job} ${action} ${resource}`;
  return cell
    .statementsOf(role)
    .flatMap((statement) =>
      actionsOf([statement]).flatMap((Action) =>
        [statement.Resource]
          .flat()
          .map((Resource) => ({ ...statement, Action, Resource, label: label(Action, Resource) })),
      ),
    );
}

test('no role has a permission that nothing uses', () => {
  const granted = [...new Set(requests.flatMap(({ cells }) => cells))].flatMap((cell) =>
    cell.resources
      .filter(({ Type }) => Type === 'AWS::IAM::Role')
      .flatMap(({ arn }) => permissionsOf(cell, arn)),
  );
  const used = requests.flatMap((request) =>
    request.principal.startsWith('arn:')
      ? request.cells.flatMap((cell) => allowing(permissionsOf(cell, request.principal), request))
      : [],
  );
  const labels = (permissions) => new Set(permissions.map(({ label }) => label));
  const expected = labels(granted.filter(({ Action }) => !(Action in unseen)));
  expect(expected.size).toBeGreaterThan(25);
  expect(labels(used)).toEqual(expected);
});

describe.each(['viewer', 'operator'])("the %s's policy", (person) => {
  // An operator may do all that a viewer does.
  const calls = () => commands.filter(({ key }) => key === person || key === 'viewer');
  const statements = () => calls()[0].cells[0].statementsFor(person);

  test('allows every call of the commands that it is for', () => {
    expect(calls().length).toBeGreaterThan(10);
    expect(calls().filter((call) => !allows(statements(), call))).toEqual([]);
  });

  test('has no permission that no command uses', () => {
    const each = statements().flatMap((statement) =>
      actionsOf([statement]).flatMap((Action) =>
        [statement.Resource].flat().map((Resource) => ({ ...statement, Action, Resource })),
      ),
    );
    expect(each.filter((one) => !calls().some((call) => allows([one], call)))).toEqual([]);
  });

  test('lets no grant be changed, and the key of the digests not be read', () => {
    const onRegistry = calls().filter(({ resource }) => resource.endsWith('registry'));
    const widened = onRegistry.flatMap((call) =>
      [
        {
          'dynamodb:Attributes': [
            'pk',
            'sk',
            call.action === 'dynamodb:Query' ? 'digestKey' : 'grants',
          ],
        },
        { 'dynamodb:Select': 'ALL_ATTRIBUTES', 'dynamodb:ReturnValues': 'ALL_NEW' },
      ].map((more) => ({ ...call, context: { ...call.context, ...more } })),
    );
    expect(widened).not.toEqual([]);
    expect(widened.filter((call) => allows(statements(), call))).toEqual([]);
  });
});

test('the alarms and the dashboard read only metrics that the functions wrote', () => {
  const cell = requests.find(({ suite }) => suite === 'outages').cells[0];
  const written = Object.values(records).flatMap(({ metrics = [] }) => metrics);
  const alarmedIn = (each) =>
    each
      .ofType('AWS::CloudWatch::Alarm')
      .filter(({ Namespace }) => !Namespace.startsWith('AWS/'))
      .map(({ Namespace, MetricName, Dimensions }) => [
        ...[Namespace, MetricName],
        ...Dimensions.flatMap(({ Name, Value }) => [Name, Value]),
      ]);
  const alarmed = alarmedIn(cell);
  const ofWaves = [...new Set(requests.flatMap(({ cells }) => cells))]
    .flatMap(alarmedIn)
    .filter(([, name]) => name.startsWith('rollouts_'));
  const { widgets } = JSON.parse(cell.ofType('AWS::CloudWatch::Dashboard')[0].DashboardBody);
  const drawn = widgets.flatMap(({ properties }) => properties.metrics ?? []);
  const named = drawn.filter(([first]) => first === 'Outrigger').map((each) => each.slice(0, -1));
  expect([alarmed.length, named.length]).toEqual([6, 5]);
  expect(written).toEqual(expect.arrayContaining([...alarmed, ...ofWaves, ...named]));

  const searches = drawn.flatMap(([{ expression }]) => expression ?? []);
  const schemas = written.map(
    ([space, name, ...pairs]) =>
      `{${[space, ...pairs.filter((_, index) => index % 2 === 0)]}} cell="local" MetricName="${name}"`,
  );
  expect(searches.map((search) => schemas.includes(search.split("'")[1]))).toEqual([true, true]);
});

describe('the local stack has what the construct would make:', () => {
  const cell = () => requests.find(({ suite }) => suite === 'quiet').cells[0];
  const created = (field) =>
    Object.fromEntries(
      records.quiet.created.filter((input) => field in input).map((input) => [input[field], input]),
    );

  test('its queues', () => {
    const local = Object.values(created('QueueName')).map(({ QueueName, Attributes }) => {
      const { RedrivePolicy, ...rest } = Attributes;
      const typed = (text) => (/^(\d+|true)$/.test(text) ? JSON.parse(text) : text);
      return {
        ...Object.fromEntries(Object.entries(rest).map(([name, text]) => [name, typed(text)])),
        ...{ QueueName, RedrivePolicy: RedrivePolicy && JSON.parse(RedrivePolicy) },
        SqsManagedSseEnabled: true,
      };
    });
    const byName = (queues) => queues.toSorted((a, b) => a.QueueName.localeCompare(b.QueueName));
    expect(byName(local)).toEqual(byName(cell().ofType('AWS::SQS::Queue')));
  });

  test('its tables', () => {
    const tables = cell().resources.filter(({ Type }) => Type === 'AWS::DynamoDB::Table');
    expect(tables).toHaveLength(3);
    for (const { name, Properties } of tables)
      expect({ TableName: name, ...Properties }).toMatchObject(created('TableName')[name]);
  });

  test("its registry entries, but for the queues' URLs and the code's revision", () => {
    const comparable = (entries) =>
      entries.map((entry) => ({
        ...RegistryEntry.omit({ digestKey: true }).parse(entry),
        queue: entry.queue.arn,
        revision: undefined,
      }));
    expect(comparable(records.quiet.entries)).toEqual(comparable(cell().entries));
  });
});
