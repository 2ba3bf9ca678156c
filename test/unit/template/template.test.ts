import { describe, expect, test } from '@jest/globals';
import { TemplateError } from '../../../src/template/index.ts';
import { builtinNames, esoNames, sprigNames } from './names.ts';
import { dataOf, newRenderer, render, renderBytes } from './render.ts';

const pem = '-----BEGIN X-----\nabc\n-----END X-----\n';
const binary = Buffer.from([0xff, 0x00, 0xc3, 0x28, 0x80]);

describe('values', () => {
  test.each(['fromYaml', 'fromJson'])('numbers keep their digits through %s', async (read) => {
    const doc = '{"big":123456789012345678901234567890,"id":12345678,"v":1.10}';
    const show = (action) => render(`{{ with ${read} .doc }}{{ ${action} }}{{ end }}`, { doc });
    expect(await show('.id')).toBe('12345678');
    expect(await show('cat .big .v')).toBe('123456789012345678901234567890 1.10');
    expect(await show('printf "%d %.1f" .big .v')).toBe('123456789012345678901234567890 1.1');
    expect(await show('toJson .')).toBe(doc);
    expect(await show('toYaml .')).toContain('id: 12345678\n');
    expect(await show('list (add .id 1) (eq .id 12345678) (gt .v 1)')).toBe('[12345679 true true]');
  });

  test('a PEM is neither trimmed nor folded', async () => {
    expect(await render('{{ .pem }}', { pem })).toBe(pem);
    expect(await render('{{ (toYaml . | fromYaml).pem }}', { pem })).toBe(pem);
  });

  test('bytes that are not UTF-8 pass unchanged, in values and in the template', async () => {
    const template = Buffer.concat([binary, Buffer.from('{{ .binary | trim | upper | print }}')]);
    expect(await renderBytes(template, { binary })).toEqual(Buffer.concat([binary, binary]));
  });

  test("a template's changes to the data do not reach the next one", async () => {
    const [renderer, data] = [newRenderer(), dataOf({ a: 'old' })];
    await renderer.render(Buffer.from('{{ set . "a" "new" }}'), data);
    expect(String(await renderer.render(Buffer.from('{{ .a }}'), data))).toBe('old');
  });
});

test.each([
  ['{{ index . "none" | default "x" }}', 'x'],
  ['{{ if hasKey . "é" }}{{ .é }}{{ end }}', 'accent'],
  ['{{ and false .none }} {{ or 1 .none }}', 'false 1'],
  ['{{ block "b" 7 }}<{{ . }}>{{ end }}{{ template "b" 8 }}', '<7><8>'],
  ['a\r\n{{- if\r\ntrue -}}\r\nb{{ end }}', 'ab'],
  ['{{ int "1.5" }}', '1'],
  ['{{ hexdec "4142" }} {{ slice "abcd" 1 3 }} {{ repeat (add 1 1) "a" }}', 'AB bc aa'],
  ['{{ $d := dict "b" 1 "a" 2 }}{{ keys $d }}{{ values $d }}', '[a b][2 1]'],
  ['{{ fromJson "{" | empty }} {{ (fromYaml "a: [").Error | empty }}', 'true false'],
  ['{{ fromJson `{"__proto__":{"a":"\\u00e9"}}` }}', 'map[__proto__:map[a:é]]'],
  [
    '{{ fromYaml "a: &a {x: yes, m: 0x1F}\\nb: {<<: *a, z: ~, s: \'1\'}" | toJson }}',
    '{"a":{"m":31,"x":true},"b":{"m":31,"s":"1","x":true,"z":null}}',
  ],
  ['{{ now | dateModify "1h" | date "2006-01-02 15:04" }} {{ now.Year }}', '2031-03-04 06:06 2031'],
  ['{{ dateInZone "15:04 MST -07:00" now "Europe/Berlin" }}', '06:06 CET +01:00'],
  ['{{ now | dateModify "-90m" | ago }}', '1h30m0s'],
  ['{{ htpasswd "u" "p" "sha" }}', 'u:{SHA}UWuXg/ylF+7L0dBk2i0WUxCxl1k='],
  ['{{ encryptAES "key" .é | decryptAES "key" }}', 'accent'],
  ['{{ derivePassword 1 "long" "password" "user" "example.com" }}', 'ZedaFaxcZaso9*'],
  ['{{ randNumeric 9 | regexMatch `^\\d{9}$` }} {{ randInt 4 5 }}', 'true 4'],
])('%j gives %j', async (template, output) => {
  expect(await render(template, { é: 'accent' })).toBe(output);
});

describe('errors', () => {
  test.each([
    ['a\n\n é {{ .NOPE }}', 'line 3, column 7: there is no key `NOPE`'],
    ['{{ index (dict) "a" }}', 'line 1, column 4: there is no value to print'],
    ['{{ if false }}{{ env "HOME" }}{{ end }}', 'line 1, column 18: unsupported function `env`'],
    ['{{ constructor }}', 'unsupported function `constructor`'],
    ['{{ .A }}', 'there is no key `A`: check its upper and lower case'],
    ['{{ (dict "tls.crt" 1).tls.crt }}', 'there is no key `tls`: read a key with a dot as `index'],
    ['{{ a }}', '`a`: if it is a key, put a dot before it'],
    ['{{ .__proto__ }}', 'there is no key `__proto__`'],
    ['{{ .a.length }}', '`length` is read from something that is no dict'],
    ['{{ now.constructor }}', 'there is no field or method `constructor`'],
    ['{{ .my-key }}', 'line 1, column 7: a name cannot hold `-`'],
    ['{{ print “a” }}', 'curly quote'],
    ['x\n{{ if .a }}', 'line 2, column 1: this block has no `{{ end }}`'],
    ['{{ .a ', '`{{` is never closed'],
    ['{{ with $x := 1 }}{{ end }}{{ $x }}', 'undefined variable `$x`'],
    ['{{ break }}', 'outside a `range`'],
    ['{{ upper 1 }}', '`upper`: argument 1 must be a string'],
    ['{{ .a | b64dec }}', 'line 1, column 9: `b64dec`: the string is not padded base64'],
    ['{{ toJson "\\xff" }}', 'not UTF-8'],
    ['{{ regexMatch "(" "" }}', 'the pattern is not valid: missing closing )'],
    ['{{ fail "set a port" }}', 'the template fails with `set a port`'],
  ])('%j says %j', async (template, message) => {
    const rendering = render(template, { a: 'x' });
    await expect(rendering).rejects.toBeInstanceOf(TemplateError);
    await expect(rendering).rejects.toThrow(message);
  });

  test('every function of ESO and its sprig is there', async () => {
    expect([sprigNames.length, esoNames.length]).toEqual([209, 18]);
    const all = [...builtinNames, ...sprigNames, ...esoNames];
    expect(await render(`{{ if false }}{{ list ${all.join(' ')} }}{{ end }}ok`)).toBe('ok');
  });
});

test.each([
  ['now', true],
  ['date "2006" "not a time"', true],
  ['randAlphaNum 3', false],
  ['uuidv4', false],
  ['shuffle "ab"', false],
  ['htpasswd "u" "p"', true],
  ['encryptAES "k" "v"', true],
  ['genPrivateKey "ed25519"', false],
  ['date "2006" 0', false],
  ['htpasswd "u" "p" "sha"', false],
  ['or 1 uuidv4', false],
])('after %s, isVolatile is %s', async (action, isVolatile) => {
  const renderer = newRenderer();
  await renderer.render(Buffer.from(`{{ ${action} }}`), new Map());
  expect(renderer.isVolatile).toBe(isVolatile);
});

describe('renderMap', () => {
  const renderMap = async (template, values = {}) =>
    newRenderer().renderMap(Buffer.from(template), dataOf(values));

  test('keeps each scalar as it was written', async () => {
    const template = `\ufeffid: 012345678901234567890123\r\nv: 1.10\non: yes\nnone:\né: {{ .raw }}
pem: |{{ .pem | nindent 2 }}\nbinary: !!binary {{ b64enc .binary }}`;
    const raw = Buffer.from([0x41, 0xff, 0x42]);
    expect(await renderMap(template, { pem, raw, binary })).toEqual(
      dataOf({
        id: '012345678901234567890123',
        v: '1.10',
        on: 'yes',
        none: '',
        é: raw,
        pem,
        binary,
      }),
    );
  });

  test('reads no output as no keys', async () => {
    expect((await renderMap('{{ if false }}a: b{{ end }}\n')).size).toBe(0);
  });

  test.each([
    ['{{ .a }}', 'not a map'],
    ['k: [{{ .a }}]', 'a list or a map'],
    ['k: {{ .a }}: "{{ .a }}', 'not valid'],
    ['k: *{{ .a }}', 'alias'],
  ])('refuses %j without quoting the output', async (template, problem) => {
    const { message } = await renderMap(template, { a: 'hunter2' }).catch((error) => error);
    expect(message).toContain(problem);
    expect(message).not.toContain('hunter2');
  });
});
