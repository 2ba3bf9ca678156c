import { expect, test } from '@jest/globals';
import { build } from 'esbuild';
import { ConfigMap, Secret } from '../../../src/shared/kinds.ts';

test('a bundle holds only the kinds that it uses', async () => {
  const contents = "export { Job, Service } from 'outrigger/kinds';";
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: 'src' },
    conditions: ['outrigger-source'],
    format: 'esm',
    bundle: true,
    write: false,
  });
  expect(outputFiles[0].text.match(/(?<=plural: ")\w+/g).sort()).toEqual(['jobs', 'services']);
});

test('Secret and ConfigMap say which fields hold keys, and the watch leaves out Helm releases', () => {
  expect(Secret).toMatchObject({
    plural: 'secrets',
    dataFields: ['data'],
    watchFieldSelector: 'type!=helm.sh/release.v1',
  });
  expect(ConfigMap).toMatchObject({ plural: 'configmaps', dataFields: ['data', 'binaryData'] });
});
