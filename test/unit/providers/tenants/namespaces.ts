import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { backendIn, secretIn, warmProcess } from './process.ts';

const oneOf = (...values) => fc.constantFrom(...values);
const namespaces = ['a', 'a-b', 'b'];
const namespace = oneOf(...namespaces);
const labelKey = oneOf('tier', 'constructor');
const labelValue = oneOf('gold', 'iron', '');

// Each part of a condition is made along with what it means.
const requirement = fc
  .tuple(labelKey, fc.uniqueArray(labelValue, { minLength: 1 }), fc.nat(3))
  .map(([key, values, choice]) => {
    const has = (labels) => Object.hasOwn(labels, key);
    const isIn = (labels) => has(labels) && values.includes(labels[key]);
    return [
      { spec: { key, operator: 'In', values }, holds: isIn },
      { spec: { key, operator: 'NotIn', values }, holds: (labels) => !isIn(labels) },
      { spec: { key, operator: 'Exists' }, holds: has },
      { spec: { key, operator: 'DoesNotExist' }, holds: (labels) => !has(labels) },
    ][choice];
  });
const condition = fc.oneof(
  fc.subarray(namespaces).map((list) => ({
    spec: { namespaces: list },
    admits: (name) => list.includes(name),
  })),
  oneOf('^a$', '^a', 'b', '-', '^$').map((pattern) => ({
    spec: { namespaceRegexes: [pattern] },
    admits: (name) => new RegExp(pattern).test(name),
  })),
  fc.tuple(fc.option(labelValue), fc.array(requirement, { maxLength: 2 })).map(([tier, all]) => ({
    spec: {
      namespaceSelector: {
        matchLabels: tier === null ? {} : { tier },
        matchExpressions: all.map(({ spec }) => spec),
      },
    },
    admits: (_, labels) =>
      (tier === null || labels.tier === tier) && all.every(({ holds }) => holds(labels)),
  })),
);

/** Actions that leave something behind, if anything lasts, and actions that would find it. */
const action = oneOf(
  '{{ toJson . }}',
  '{{ $_ := set . "left" .v }}{{ .left }}',
  '{{ index . "left" }}',
  '{{ $_ := set (dict) "left" .v }}{{ toJson (dict) }}',
  '{{ $_ := set (fromJson "{}") "left" .v }}{{ toJson (fromJson "{}") }}',
  '{{ $_ := merge (fromYaml "a: b") . }}{{ toJson (fromYaml "a: b") }}',
  '{{ regexReplaceAll "of (.*)" .v "of $1" }}',
  '{{ template "part" . }}',
  '{{ env "AWS_SECRET_ACCESS_KEY" }}',
  '{{ expandenv "$AWS_SECRET_ACCESS_KEY" }}',
);

export default function inNamespaces(stores) {
  const consul = (tokenNamespace) => {
    const tokenSecretRef = { name: 'login', key: 'token', namespace: tokenNamespace };
    return { consul: { server: stores().url, auth: { tokenSecretRef } } };
  };
  const passOf = (name, objects, spec) => ({
    namespace: name,
    grants: [{ namespaces: ['*'], servers: [stores().url] }],
    objects: [
      ...namespaces.map((each) => secretIn(each, 'login', { token: `<token of ${each}>` })),
      ...objects,
    ],
    spec: { data: [{ secretKey: 'v', remoteRef: { key: 'db', property: 'caller.who' } }], ...spec },
  });

  test('a cluster backend serves the namespaces that its conditions admit, and no other', async () => {
    const sync = warmProcess();
    const outcomes = new Set();
    const property = fc.asyncProperty(
      fc.array(condition, { minLength: 1, maxLength: 2 }),
      fc.record({ name: namespace, labels: fc.dictionary(labelKey, labelValue) }),
      oneOf('backendRef', 'backendSelector', 'lastChoice', 'storeRef'),
      async (conditions, metadata, via) => {
        const spec = { provider: consul('b'), conditions: conditions.map((each) => each.spec) };
        const backend = backendIn(undefined, spec, { use: 'me' });
        const ref = { kind: backend.kind, name: 'store' };
        const isSelected = via === 'backendSelector' || via === 'lastChoice';
        const pass = passOf(
          metadata.name,
          [backend, { apiVersion: 'v1', kind: 'Namespace', metadata }],
          isSelected
            ? { backendSelector: { kind: ref.kind, matchLabels: { use: 'me' } } }
            : { backendRef: via === 'backendRef' ? ref : { name: 'other' } },
        );
        if (via === 'storeRef') pass.spec.data[0].sourceRef = { storeRef: ref };
        if (via === 'lastChoice') pass.status = { selectedBackend: ref };
        const { data, reason } = await sync(pass);
        const refusal = isSelected ? 'BackendNotFound' : 'Forbidden';
        const isAdmitted = conditions.some(({ admits }) => admits(metadata.name, metadata.labels));
        expect(data?.v ?? reason).toBe(isAdmitted ? '<token of b>' : refusal);
        outcomes.add(`${via} ${isAdmitted}`);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 300 });
    expect(outcomes.size).toBe(8);
  });

  test("a namespace's backend and its credentials serve that namespace alone", async () => {
    const sync = warmProcess();
    const specs = oneOf(
      { backendRef: { name: 'store' } },
      { backendSelector: { matchLabels: { use: 'me' } } },
    );
    const places = fc.tuple(namespace, namespace, fc.option(namespace, { nil: undefined }));
    const property = fc.asyncProperty(places, specs, async ([reader, home, tokenHome], spec) => {
      const backend = backendIn(home, { provider: consul(tokenHome) }, { use: 'me' });
      const { data, reason } = await sync(passOf(reader, [backend], spec));
      const atHome = (tokenHome ?? home) === home ? `<token of ${reader}>` : 'Forbidden';
      expect(data?.v ?? reason).toBe(reader === home ? atHome : 'BackendNotFound');
    });
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });

  test("a template sees its own object's values, and nothing of an earlier one or of the process", async () => {
    const sync = warmProcess();
    let rendered = 0;
    const actions = fc.array(action, { minLength: 1, maxLength: 3 }).map((all) => all.join(''));
    const turns = fc.array(fc.tuple(namespace, fc.boolean()), { minLength: 2, maxLength: 4 });
    const property = fc.asyncProperty(actions, turns, async (text, all) => {
      for (const [name, definesPart] of all) {
        const sourceIn = (each) =>
          (definesPart ? `{{ define "part" }}<part of ${each}>{{ end }}` : '') + text;
        const objects = [
          backendIn(name, { provider: consul() }),
          ...namespaces.map((each) => secretIn(each, 'templates', { out: sourceIn(each) })),
        ];
        const templateFrom = [{ secret: { name: 'templates', items: [{ key: 'out' }] } }];
        const spec = { backendRef: { name: 'store' }, target: { template: { templateFrom } } };
        const { data, reason, message } = await sync(passOf(name, objects, spec));
        const shown = data?.out ?? message;
        const owners = [...shown.matchAll(/(?:token|part) of ([a-z-]+)/g)].map(([, of]) => of);
        expect(owners.filter((owner) => owner !== name)).toEqual([]);
        expect([reason ?? 'TemplateError', shown.includes('dummy')]).toEqual([
          'TemplateError',
          false,
        ]);
        rendered += owners.length;
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 80 });
    expect(rendered).toBeGreaterThan(50);
  });
}
