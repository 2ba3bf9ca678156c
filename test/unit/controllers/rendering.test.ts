import { describe, expect, test } from '@jest/globals';
import { dataOf, failureOf, syncOnce } from '../../support/memory-sync.ts';

const remote = { r: '{"user":"app","password":"PLANTED value"}' };
const dataFrom = [{ extract: { key: 'r' } }];
const sync = (template, options) => syncOnce({ dataFrom, target: { template } }, remote, options);
const stored = (kind, data) => ({ apiVersion: 'v1', kind, metadata: { name: 'tpl' }, data });

describe('a template', () => {
  const data = { url: 'db://{{ .user }}' };

  test.each([
    ['replaces the fetched keys', { data }, ['url']],
    [
      'keeps them with mergePolicy Merge',
      { data, mergePolicy: 'Merge' },
      ['password', 'url', 'user'],
    ],
    ['keeps them if it makes no keys', { type: 'example.com/db' }, ['password', 'user']],
  ])('%s', async (_, template, keys) => {
    expect(Object.keys((await sync(template)).data).sort()).toEqual(keys);
  });

  test('lets data win over templateFrom, a later source over an earlier, and all over what was fetched', async () => {
    const items = [{ key: 'user' }, { key: 'map', templateAs: 'KeysAndValues' }];
    const objects = [
      stored('ConfigMap', {
        user: '{{ .user }}!',
        map: 'a: map\nb: map\n{{ .user }}: 12345678901234567890',
      }),
      stored('Secret', { c: btoa('secret') }),
    ];
    const templateFrom = [
      { configMap: { name: 'tpl', items } },
      { literal: 'b: literal\nd: literal' },
      { secret: { name: 'tpl', items: [{ key: 'c' }] } },
    ];
    const { data } = await sync(
      { templateFrom, data: { d: 'data' }, mergePolicy: 'Merge' },
      { objects },
    );
    expect(data).toEqual({
      ...{ user: 'app!', password: 'PLANTED value', app: '12345678901234567890' },
      ...{ a: 'map', b: 'literal', c: 'secret', d: 'data' },
    });
  });

  test('makes labels and annotations, and decodes what it is asked to', async () => {
    const { secret, data } = await sync({
      metadata: { labels: { user: '{{ .user }}' }, finalizers: ['example.com/keep'] },
      templateFrom: [
        { literal: 'note: of {{ .user }}', target: 'Annotations' },
        { literal: 'k: {{ .user | b64enc }}', valuesDecodingStrategy: 'Base64' },
      ],
    });
    expect(data).toEqual({ k: 'app' });
    expect(secret.metadata).toMatchObject({
      labels: { user: 'app' },
      annotations: { note: 'of app' },
      finalizers: ['example.com/keep'],
    });
  });

  test('keeps the digits of a number, the line breaks of a PEM, and bytes that are not text', async () => {
    const pem = '-----BEGIN X-----\nAAAA\n-----END X-----\n';
    const values = { json: '{"id":12345678}', pem, raw: Buffer.from([0xff, 0]) };
    const template = {
      data: { id: '{{ (.json | fromYaml).id }}', pem: '{{ .pem }}', raw: '{{ .raw }}' },
    };
    const data = Object.keys(values).map((key) => ({ secretKey: key, remoteRef: { key } }));
    const { secret } = await syncOnce({ data, target: { template } }, values);
    expect(secret.data).toEqual({ id: btoa('12345678'), pem: btoa(pem), raw: '/wA=' });
  });

  test.each([
    [
      'an unknown key',
      { data: { k: 'a\n {{ .NOPE }}' } },
      'TemplateError',
      /data\["k"\]: line 2, column \d/,
    ],
    ['an unknown function', { data: { k: '{{ env "HOME" }}' } }, 'TemplateError', /env/],
    [
      'output that is no map',
      { templateFrom: [{ literal: '[{{ .password }}' }] },
      'TemplateError',
      /literal/,
    ],
    [
      'a value as a key',
      { templateFrom: [{ literal: '{{ .password }}: x' }] },
      'InvalidKey',
      /templateFrom\[0\]/,
    ],
    [
      'a missing source',
      { templateFrom: [{ secret: { name: 'tpl', items: [] } }] },
      'TemplateNotFound',
      /Secret tpl/,
    ],
    ['a token type', { type: 'kubernetes.io/service-account-token' }, 'Forbidden', /type/],
    ['the bootstrap type', { type: 'bootstrap.kubernetes.io/token' }, 'Forbidden', /type/],
  ])('with %s fails, says where, and shows no value', async (_, ...[template, reason, cause]) => {
    const failure = await failureOf(sync(template));
    expect([failure.reason, failure.message]).toEqual([reason, expect.stringMatching(cause)]);
    expect(failure.message).not.toContain('PLANTED');
  });

  test('is not rendered once a deletion policy has taken the last key', async () => {
    const target = { deletionPolicy: 'Merge', template: { data } };
    expect(await dataOf({ dataFrom, target })).toEqual({});
  });
});

test.each([
  ['without', undefined],
  ['with', { metadata: { labels: { tier: 'template' } } }],
])(
  "%s a template, the target gets the object's metadata but for what tools track by",
  async (_, template) => {
    const labels = { 'argocd.argoproj.io/secret-type': 'repository', tier: 'object' };
    const annotations = { 'reloader.stakater.com/match': 'true' };
    const metadata = {
      labels: {
        ...labels,
        'app.kubernetes.io/instance': 'shop',
        'kustomize.toolkit.fluxcd.io/name': 'shop',
      },
      annotations: {
        ...annotations,
        'argocd.argoproj.io/tracking-id': 'shop',
        'meta.helm.sh/release-name': 'shop',
        'kubectl.kubernetes.io/last-applied-configuration': '{}',
        'outrigger.dev/prune': 'false',
      },
    };
    const { secret } = await sync(template, { metadata });
    expect(secret.metadata.labels).toEqual({ ...labels, ...template?.metadata.labels });
    expect(secret.metadata.annotations).toEqual(annotations);
  },
);
