import { describe, expect, test } from '@jest/globals';
import { defineApp, generatingHandler } from 'outrigger';
import { accessControllers, User } from 'outrigger/controllers';
import { ConfigMap } from 'outrigger/kinds';
import { runController } from 'outrigger/testing';
import { descriptionOf } from '../../../src/tools/build/describe.ts';
import { declaredKinds } from '../../../src/shared/kit/declarations.ts';

const controllers = accessControllers();
const { installs, access } = descriptionOf({ controllers });

const object = (kind, name, spec = {}, more = {}) => ({
  ...{ apiVersion: 'access.outrigger.dev/v1', kind, spec },
  ...more,
  metadata: { name, namespace: 'west', ...more.metadata },
});
const verb = (name) => ({ apiGroups: [''], resources: ['pods'], verbs: [name] });
const template = (name, ...roleTemplateNames) =>
  object('RoleTemplate', name, { rules: [verb(name)], roleTemplateNames });
const groups = (name, ...ids) =>
  object('UserAttribute', name, {
    groupPrincipals: {
      okta: { items: ids.map((id) => ({ metadata: { name: `okta_group://${id}` } })) },
    },
  });
const okta = (spec) =>
  object('AuthConfig', 'okta', { usernamePrefix: 'u:', groupsPrefix: 'g:', ...spec });
const alice = object('User', 'alice', { principalIds: ['okta_user://a'] });
const inCluster = (spec, more) =>
  object(
    'ClusterRoleTemplateBinding',
    'b',
    { clusterName: 'west', roleTemplateName: 'get', ...spec },
    more,
  );
const inProject = (spec) =>
  object('ProjectRoleTemplateBinding', 'b', {
    projectName: 'west:shop',
    roleTemplateName: 'get',
    ...spec,
  });
const global = (spec) => object('GlobalRoleBinding', 'b', { globalRoleName: 'ops', ...spec });
const past = '2020-01-01T00:00:00Z';

const usual = [
  ...installs,
  ...['east', 'west'].map((name) => object('Cluster', name)),
  object('Project', 'shop', { clusterName: 'west' }),
  object('GlobalRole', 'ops', { inheritedClusterRoles: ['get'] }),
  template('get'),
];

async function run(subject, objects = [], options = {}) {
  const controller = controllers.find(({ kind }) => kind.kind === subject.kind);
  const isSeen = (each) => declaredKinds(controller).some(({ kind }) => kind === each.kind);
  const distinct = new Map(
    [...usual, ...objects].map((each) => [`${each.kind}/${each.metadata.name}`, each]),
  );
  distinct.delete(`${subject.kind}/${subject.metadata.name}`);
  const result = await runController(controller, subject, {
    cluster: 'east',
    objects: [...distinct.values()].filter(isSeen),
    ...options,
  });
  const children = (result.remote ?? []).flatMap(({ cluster, children }) =>
    children.map((each) => ({ cluster, ...each })),
  );
  const subjects = [
    ...new Set(
      children.flatMap((each) => each.subjects ?? []).map(({ kind, name }) => `${kind} ${name}`),
    ),
  ];
  return { ...result, ...(result.stalled ?? result.ready), placed: children, subjects };
}

describe("a binding's subjects", () => {
  test.each([
    [
      'are the plain user, for a User with no principals',
      { userName: 'bob' },
      [object('User', 'bob')],
      ['User bob'],
    ],
    [
      "are a User's principals, each with its provider's prefix",
      { userName: 'bob' },
      [okta(), object('User', 'bob', { principalIds: ['okta_user://b', 'local://robert'] })],
      ['User u:b', 'User robert'],
    ],
    [
      'may be a principal that no User has',
      { userPrincipalName: 'okta_user://arn:aws:iam::1:user/x' },
      [okta()],
      ['User u:arn:aws:iam::1:user/x'],
    ],
    [
      "may be a provider's group",
      { groupPrincipalName: 'okta_group://dev' },
      [okta()],
      ['Group g:dev'],
    ],
    ['may be a plain group', { groupName: 'dev' }, [], ['Group dev']],
    ['may be a ServiceAccount', { serviceAccount: 'ci:deploy' }, [], ['ServiceAccount deploy']],
  ])('%s', async (_, spec, objects, subjects) =>
    expect(await run(inProject(spec), objects)).toMatchObject({ reason: 'Bound', subjects }),
  );
});

describe('a binding grants nothing', () => {
  const leaving = { metadata: { deletionTimestamp: past } };
  const dev = { groupName: 'dev' };
  test.each([
    ['UserNotFound', inCluster({ userName: 'nobody' }), []],
    ['UserNotFound', inCluster({ userName: 'bob' }), [object('User', 'bob', {}, leaving)]],
    [
      'UserDisabled',
      inCluster({ userPrincipalName: 'local://bob' }),
      [object('User', 'bob', { enabled: false })],
    ],
    ['AuthConfigNotFound', inCluster({ userName: 'alice' }), [alice]],
    [
      'ProviderDisabled',
      inCluster({ groupPrincipalName: 'okta_group://dev' }),
      [okta({ enabled: false })],
    ],
    ['ProviderDisabled', inCluster(dev), [object('AuthConfig', 'local', { enabled: false })]],
    [
      'SystemSubject',
      inCluster({ groupPrincipalName: 'okta_group://tem:masters' }),
      [okta({ groupsPrefix: 'sys' })],
    ],
    [
      'SystemSubject',
      inCluster({ userPrincipalName: 'okta_user://system:admin' }),
      [okta({ usernamePrefix: '' })],
    ],
    ['Expired', inCluster({ ...dev, expiresAt: past }), []],
    ['Expired', global({ userPrincipalName: 'local://a', expiresAt: 'never' }), []],
    ['RoleTemplateNotFound', inCluster({ ...dev, roleTemplateName: 'none' }), []],
    ['RoleTemplateNotFound', inCluster(dev), [object('RoleTemplate', 'get', {}, leaving)]],
    ['GlobalRoleNotFound', global({ userPrincipalName: 'local://a', globalRoleName: 'none' }), []],
    ['WrongContext', inCluster(dev), [object('RoleTemplate', 'get', { context: 'project' })]],
    ['WrongContext', inProject(dev), [object('RoleTemplate', 'get', { context: 'cluster' })]],
    ['WrongNamespace', inCluster({ ...dev, clusterName: 'east' }), []],
    ['WrongNamespace', inProject(dev), [object('Project', 'shop', { clusterName: 'east' })]],
    ['ProjectNotFound', inProject({ ...dev, projectName: 'west:none' }), []],
    ['ClusterNotFound', inProject(dev), [object('Cluster', 'west', {}, leaving)]],
  ])('for %s (%#)', async (reason, binding, objects) =>
    expect(await run(binding, objects)).toMatchObject({ reason, remote: [] }),
  );

  test('to a principal whose User has been deleted', async () => {
    const spec = { userPrincipalName: 'okta_user://a' };
    const { status } = await run(inCluster(spec), [okta(), alice]);
    const after = await run(inCluster(spec, { status }), [okta()]);
    expect(after).toMatchObject({
      reason: 'UserNotFound',
      remote: [],
      status: { claimedPrincipal: 'okta_user://a' },
    });
  });
});

describe('an accessMode', () => {
  const ofAlice = { userName: 'alice' };
  const member = (spec) => ({
    ...inProject(spec),
    metadata: { name: 'member', namespace: 'west' },
  });
  const ofDev = { groupPrincipalName: 'okta_group://dev' };
  test.each([
    ['unrestricted', 'admits anybody', global(ofAlice), [], [], true],
    ['required', 'admits an allowed user', global(ofAlice), ['okta_user://a'], [], true],
    [
      'required',
      'admits a member of an allowed group',
      global(ofAlice),
      ['okta_group://dev'],
      [groups('alice', 'dev')],
      true,
    ],
    ['required', 'admits an allowed group', global(ofDev), ['okta_group://dev'], [], true],
    [
      'required',
      'refuses a member of another group',
      global(ofAlice),
      ['okta_group://dev'],
      [groups('alice', 'ops')],
      false,
    ],
    ['required', 'refuses one who is only bound', inCluster(ofAlice), [], [], false],
    ['restricted', 'admits whoever is bound in a cluster', inCluster(ofAlice), [], [], true],
    ['restricted', 'does not count a global binding', global(ofAlice), [], [], false],
    [
      'restricted',
      "counts the user's membership of a project",
      global(ofAlice),
      [],
      [member(ofAlice)],
      true,
    ],
    [
      'restricted',
      "counts that of the user's group",
      global(ofAlice),
      [],
      [member(ofDev), groups('alice', 'dev')],
      true,
    ],
    [
      'restricted',
      'counts none that has expired',
      global(ofAlice),
      [],
      [member({ ...ofAlice, expiresAt: past })],
      false,
    ],
  ])('%s %s', async (accessMode, _, binding, ...[allowedPrincipalIds, objects, isAdmitted]) => {
    const { reason, subjects } = await run(binding, [
      alice,
      okta({ accessMode, allowedPrincipalIds }),
      ...objects,
    ]);
    expect([reason, subjects.length]).toEqual(isAdmitted ? ['Bound', 1] : ['NotAllowed', 0]);
  });

  test('restricted has the clusters end a global binding with the last membership', async () => {
    const [soon, later] = ['2998-01-01T00:00:00Z', '2999-01-01T00:00:00Z'];
    const endsOf = async (own, ...ends) => {
      const members = ends.map((expiresAt, index) =>
        inCluster({ ...ofAlice, expiresAt }, { metadata: { name: `m${index}` } }),
      );
      const objects = [alice, okta({ accessMode: 'restricted' }), ...members];
      const { remote } = await run(global({ ...ofAlice, expiresAt: own }), objects);
      return [...new Set(remote.map(({ expiresAt }) => expiresAt))];
    };
    expect(await endsOf(undefined, soon, later)).toEqual([Date.parse(later)]);
    expect(await endsOf(soon, later)).toEqual([Date.parse(soon)]);
    expect(await endsOf(undefined, soon, undefined)).toEqual([undefined]);
  });
});

describe('a RoleTemplate', () => {
  const verbsOf = ({ placed: [{ rules }] }) => rules.flatMap(({ verbs }) => verbs);

  test('has the rules of all that it inherits from, once each, in every cluster', async () => {
    const result = await run(template('a', 'b', 'c'), [template('b', 'get'), template('c', 'get')]);
    expect([result.reason, verbsOf(result)]).toEqual(['Provisioned', ['a', 'b', 'get', 'c']]);
    expect(result.placed.map(({ cluster }) => cluster)).toEqual(['east', 'west']);
  });

  test('names a cycle', async () =>
    expect(
      (await run(template('a', 'b'), [template('b', 'c'), template('c', 'b')])).stalled,
    ).toEqual({
      reason: 'InheritanceCycle',
      message: expect.stringContaining('b > c > b'),
    }));

  test('names a missing template, and keeps the rest', async () => {
    const result = await run(template('a', 'b'), [template('b', 'gone')]);
    expect(result.stalled.message).toContain(
      'The RoleTemplate gone, which b inherits from, does not exist.',
    );
    expect(verbsOf(result)).toEqual(['a', 'b']);
  });

  test('that is external makes no role, and is bound beside any that inherits it', async () => {
    const view = object('RoleTemplate', 'view', { external: true });
    expect((await run(view)).remote).toEqual([]);
    const { placed } = await run(inCluster({ groupName: 'dev' }), [template('get', 'view'), view]);
    expect(placed.map(({ roleRef }) => roleRef.name)).toEqual(['outrigger:template:get', 'view']);
  });

  test('of the longest name has a role of its own that a watcher can name', async () => {
    const names = await Promise.all(
      ['a', 'b'].map(
        async (last) => (await run(template('x'.repeat(252) + last))).placed[0].metadata.name,
      ),
    );
    expect([new Set(names).size, names[0].length <= 253]).toEqual([2, true]);
  });
});

test("a project's binding is never cluster-wide, whatever its rules are about", async () => {
  const nodes = object('RoleTemplate', 'get', {
    rules: [{ apiGroups: ['*'], resources: ['nodes'], verbs: ['*'] }],
  });
  expect((await run(inProject({ groupName: 'dev' }), [nodes])).remote).toMatchObject([
    {
      cluster: 'west',
      namespaces: { matchLabels: { 'access.outrigger.dev/project': 'shop' } },
      children: [{ kind: 'RoleBinding' }],
    },
  ]);
});

test('a Cluster leaves a namespace or a default Project that somebody else has made', async () => {
  const health = { west: { isHeartbeatCurrent: false } };
  const theirs = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'west' } };
  const kindsBeside = async (...objects) =>
    (await run(object('Cluster', 'west'), objects, { health })).children.map(({ kind }) => kind);
  expect(await kindsBeside(theirs)).toEqual(['Project']);
  expect(await kindsBeside(object('Project', 'default', { clusterName: 'west' }))).toEqual([
    'Namespace',
  ]);
});

test.each([
  ['only warns', { validationActions: ['Warn'] }],
  ['leaves something out', { matchResources: { objectSelector: { matchLabels: { a: 'b' } } } }],
])('a policy that %s does not count', async (_, spec) => {
  const binding = installs.find(({ kind }) => kind.endsWith('Binding'));
  const weak = { ...binding, spec: { ...binding.spec, ...spec } };
  await expect(run(template('a'), [weak])).rejects.toMatchObject({ reason: 'Unguarded' });
});

test("neither a namespace's editors nor a confined chart get a hub's rights", () =>
  expect([access.userRoles.edit, access.confined.kinds]).toEqual([[], []]));

describe('a controller with children in other clusters', () => {
  const copy = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace: 'a', name: 'b' } };
  const returning = (remote, more) =>
    generatingHandler({
      name: 'c',
      kind: User,
      hub: true,
      owns: [ConfigMap],
      handle: () => ({ children: [], remote }),
      ...more,
    });

  test.each([
    ['which needs `hub`', [], { hub: false }],
    [
      'needs Namespace under `reads`',
      [{ cluster: 'west', children: [copy], namespaces: 'team' }],
      {},
    ],
    ['remote[0].cluster', [{ cluster: 'West', children: [copy] }], {}],
    ['was returned twice', Array(2).fill({ cluster: 'west', children: [copy] }), {}],
    ['the limit is 2000', Array(2001).fill({ cluster: 'west', children: [copy] }), {}],
  ])('is told: %s', (message, remote, more) =>
    expect(
      runController(returning(remote, more), { metadata: { name: 'u' }, spec: {} }),
    ).rejects.toThrow(message),
  );

  test.each([
    ['may have no `serves`', { serves: () => true }],
    ['needs a kind from defineKind', { kind: ConfigMap }],
    ['may have no `writes`', { writes: [{ kind: ConfigMap, verbs: ['patch'] }] }],
  ])('%s', (message, more) =>
    expect(() => defineApp({ controllers: [returning([], more)] })).toThrow(message),
  );
});
