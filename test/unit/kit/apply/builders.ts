import { expect, test } from '@jest/globals';
import { build } from 'esbuild';
import { changeHandler, defineKind, existingKind } from 'outrigger';
import { builder, withSchema } from 'outrigger/apply';
import * as kinds from 'outrigger/kinds';
import { runController } from 'outrigger/testing';
import * as z from 'zod';
import { shops } from '../../../../examples/builders.ts';
import { crdsOf } from '../../../../src/tools/build/crds.ts';
import { formOf } from '../../../../src/shared/apply/builders/forms.ts';
import { kindsOf } from '../../../../src/tools/build/access.ts';
import app from '../../../fixtures/apply-app.ts';

const { ConfigMap, Deployment, Node, Pod } = kinds;

export default function builders() {
  test.each(Object.values(kinds))('of a $kind of $apiVersion starts with its identity', (each) => {
    const { apiVersion, kind } = each;
    expect(builder(each, 'x', 'y').withFinalizers('a').withFinalizers('b').toJSON()).toStrictEqual({
      ...{ apiVersion, kind },
      metadata: { name: 'x', namespace: 'y', finalizers: ['a', 'b'] },
    });
  });

  test('sends what was set, zeros and empty objects too, but no empty list or map', () => {
    const pod = builder(Pod, 'p')
      .withLabels({})
      .withSpec((spec) =>
        spec
          .withPriority(0)
          .withHostPID(false)
          .withHostname('')
          .withAffinity(() => {})
          .withVolumes()
          .withNodeName(undefined),
      );
    expect(JSON.parse(JSON.stringify(pod))).toStrictEqual({
      ...{ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'p' } },
      spec: { priority: 0, hostPID: false, hostname: '', affinity: {} },
    });
  });

  test('appends to a list with no merging, merges a map, and replaces the rest', () => {
    const { spec } = builder(Pod, 'p')
      .withSpec({ hostname: 'replaced' })
      .withSpec((it) =>
        it
          .withContainers({ name: 'c' }, (container) =>
            container.withName('c').withArgs('a').withArgs('a'),
          )
          .withNodeSelector({ a: '1', b: '1' })
          .withNodeSelector({ b: '2', ['__proto__']: '3' }),
      )
      .toJSON();
    expect(JSON.stringify(spec)).toBe(
      '{"containers":[{"name":"c"},{"name":"c","args":["a","a"]}],"nodeSelector":{"a":"1","b":"2","__proto__":"3"}}',
    );
    expect(() => builder(Pod, 'p').withFinalizers('a', undefined)).toThrow('cannot hold undefined');
  });

  test('shares nothing with its copy, its arguments or its output', () => {
    const spec = { containers: [{ name: 'c' }] };
    const original = builder(Pod, 'p').withSpec(spec).withFinalizers('a');
    const before = JSON.stringify(original);
    spec.containers.pop();
    original.toJSON().metadata.finalizers.pop();
    expect(original.deepCopy().withFinalizers('b').toJSON().metadata.finalizers).toEqual([
      'a',
      'b',
    ]);
    expect(JSON.stringify(original)).toBe(before);
  });

  test("sets a template's metadata, a field that starts with a capital, and can be awaited", async () => {
    const deployment = await builder(Deployment, 'd').withSpec((spec) =>
      spec.withTemplate((pod) => pod.withLabels({ a: 'b' })),
    );
    expect(deployment.toJSON().spec).toEqual({ template: { metadata: { labels: { a: 'b' } } } });
    const node = builder(Node, 'n').withStatus((status) =>
      status.withDaemonEndpoints((all) => all.withKubeletEndpoint((it) => it.withPort(1))),
    );
    expect(node.toJSON().status.daemonEndpoints).toEqual({ kubeletEndpoint: { Port: 1 } });
  });

  test("follows a kind's own schema, where a field named metadata need not be an object's", () => {
    const spec = z.object({
      URLs: z.array(z.string()).optional(),
      name: z.string(),
      metadata: z.record(z.string(), z.string()),
    });
    const Own = defineKind({ apiVersion: 'example.com/v1', kind: 'Own', plural: 'owns', spec });
    const own = builder(Own, 'o').withSpec((it) =>
      it
        .withURLs('a')
        .withURLs('b')
        .withName('n')
        .withMetadata({ a: '1' })
        .withMetadata({ b: '2' }),
    );
    expect(own.toJSON().spec).toEqual({
      URLs: ['a', 'b'],
      name: 'n',
      metadata: { a: '1', b: '2' },
    });
  });

  test('sees in a definition the shape that its CRD has', () => {
    const plain = (shape) =>
      JSON.parse(
        JSON.stringify(shape, (key, value) =>
          key === 'default' && typeof value !== 'object' ? undefined : value,
        ),
      );
    const defined = kindsOf(app).filter(({ definition }) => definition);
    expect(defined.length).toBeGreaterThan(10);
    // Only then does a CRD have all of the standard status.
    const controllers = defined.map((kind) => ({ kind, hub: true, owns: [] }));
    crdsOf({ controllers }).forEach((crd, index) => {
      const kind = defined[index];
      expect(plain(formOf(kind).shape)).toEqual(plain(formOf(withSchema(kind, crd)).shape));
    });
  });

  test("of another project's kind asks for that kind's CRD", () => {
    const Other = existingKind({
      apiVersion: 'example.org/v1',
      kind: 'Other',
      plural: 'others',
      namespaced: true,
    });
    expect(() => builder(Other, 'o')).toThrow('withSchema(Other, crd)');
    expect(() => withSchema(Other, crdsOf(app)[0])).toThrow('has no Other of example.org/v1');
  });

  test('serves as a child, and as what the client writes', async () => {
    const shop = { metadata: { name: 's' }, spec: { image: 'i', host: 'h' } };
    const { children } = await runController(shops, shop);
    expect(children.map(({ apiVersion }) => apiVersion)).toEqual([
      'apps/v1',
      'v1',
      'networking.k8s.io/v1',
    ]);
    expect(children[0].spec).not.toHaveProperty('replicas');

    const writer = changeHandler({
      ...{ name: 'writer', kind: Pod, writes: [{ kind: ConfigMap, verbs: ['create'] }] },
      handle: (_, ctx) =>
        ctx.client(ConfigMap).create(builder(ConfigMap, 'c').withData({ a: 'b' })),
    });
    const { writes } = await runController(writer, { metadata: { name: 'p' } });
    expect(writes).toMatchObject([
      { object: { metadata: { namespace: 'default' }, data: { a: 'b' } } },
    ]);
  });

  test('costs nothing in the bundle of an app that uses none', async () => {
    const hasShapes = async (contents) => {
      const { outputFiles } = await build({
        ...{ stdin: { contents, resolveDir: 'src' }, conditions: ['outrigger-source'] },
        ...{ platform: 'node', packages: 'external', format: 'esm', bundle: true, write: false },
      });
      return /core\.PodSpec|allowedFlexVolumes|metadataFields/.test(outputFiles[0].text);
    };
    expect(await hasShapes("export * from '../functions/reconcile.ts';")).toBe(false);
    expect(await hasShapes("export { rolloutControllers } from './controllers/index.ts';")).toBe(
      true,
    );
  });
}
