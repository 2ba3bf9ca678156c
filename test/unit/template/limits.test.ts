import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { TemplateError } from '../../../src/template/index.ts';
import { bombs } from './bombs.ts';
import { chooser, generateTemplates, values } from './grammar.ts';
import { builtinNames, esoNames, sprigNames } from './names.ts';
import { dataOf, newRenderer, renderBytes } from './render.ts';

const secret = 'hunter2';
const data = { ...values, secret: `(${secret}: "[\\%`, word: secret };

async function expectOutputOrClearError(template: string | Uint8Array) {
  const error = await renderBytes(template, data).then(
    () => undefined,
    (thrown) => thrown,
  );
  if (error === undefined) return;
  const isClear =
    error instanceof TemplateError &&
    /^line \d+, column \d+: /.test(error.message) &&
    !/unexpectedly|hunter2/.test(error.message);
  if (!isClear) expect({ template, error }).toBeUndefined();
}

test('any text gives output, or an error with its place and no value', async () => {
  const pieces =
    `{{ {{ }} }} {{- -}} /* */ ( ) | := = , " \` ' \\ . .word $ $x if else end range with
    define template block break nil 1 -1e999 0x_ "a" print and`.split(/\s+/);
  const soup = fc.array(fc.constantFrom(...pieces, ' ', ' ', '\n'), { size: 'medium' });
  const texts = fc.oneof(
    fc.uint8Array(),
    soup.map((all) => all.join('')),
    soup.map((all) => `{{ ${all.slice(0, 6).join(' ')} }}`),
  );
  await fc.assert(fc.asyncProperty(texts, expectOutputOrClearError), { seed: 1, numRuns: 1500 });
});

test('so does a valid template with a piece cut out', async () => {
  const cuts = fc.tuple(
    fc.constantFrom(...generateTemplates(2, 100)),
    fc.noBias(fc.nat()),
    fc.nat(9),
  );
  const texts = cuts.map(
    ([text, at, size]) => text.slice(0, at % text.length) + text.slice((at % text.length) + size),
  );
  await fc.assert(fc.asyncProperty(texts, expectOutputOrClearError), { seed: 1, numRuns: 300 });
});

test('so does every function, whatever it is given', async () => {
  const strings = ['.secret', '.word', '.binary', '.lines', '.url', '"x"'];
  const others =
    `0 -1 3 9223372036854775807 -9223372036854775808 1e308 nil true . now (list) (dict)`.split(' ');
  const operands = [
    ...strings,
    ...others,
    '(list .word nil)',
    '(float64 "nan")',
    '(fromJson "1e999")',
  ];
  const choose = chooser(1);
  const slow = /^(bcrypt|htpasswd|genCA|genSelfSignedCert|genSignedCert)$/;
  for (const name of [...builtinNames, ...sprigNames, ...esoNames].filter(
    (one) => !slow.test(one),
  )) {
    for (let round = 0; round < 20; round++) {
      const args = Array.from({ length: 1 + (round % 4) }, () =>
        choose(round < 4 ? strings : operands),
      );
      await expectOutputOrClearError(`{{ ${name} ${args.join(' ')} }}`);
    }
  }
});

test.each(bombs.map((bomb) => [bomb.slice(0, 120), bomb]))('%j meets a limit', async (_, bomb) => {
  // These cheap strings use up most of the steps, so that each case ends soon.
  const renderer = newRenderer();
  await renderer.render(
    Buffer.from('{{ range 16 }}{{ $_ := repeat 3950000 "a" }}{{ end }}'),
    new Map(),
  );
  await expect(renderer.render(Buffer.from(bomb), new Map())).rejects.toThrow(
    /(more|deeper|longer|larger) than/,
  );
});

test('the renders of one object share their limits', async () => {
  const renderer = newRenderer();
  const again = () => renderer.render(Buffer.from('{{ .a }}'), dataOf({ a: 'x'.repeat(2 ** 20) }));
  await again();
  await again();
  await expect(again()).rejects.toThrow('write more than 2 MiB');
});

test('a large secret fits within the limits', async () => {
  const entries = Array.from({ length: 3000 }, (_, index) => [`key${index}`, 'v'.repeat(100)]);
  const json = JSON.stringify(Object.fromEntries(entries));
  const template =
    '{{ range $k, $v := fromJson .json }}{{ upper $k }}: {{ b64enc $v | quote }}\n{{ end }}';
  expect((await newRenderer().renderMap(Buffer.from(template), dataOf({ json }))).size).toBe(3000);
});
