import { createPrivateKey, publicEncrypt, X509Certificate } from 'node:crypto';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { compareSync } from 'bcryptjs';
import { ensureTools, run } from '../../../src/local/tools.ts';
import { now, render } from './render.ts';

let folder, tools;
const pems: Record<string, string> = {};

async function openssl(command: string) {
  const env = { OPENSSL_MODULES: join(tools, '../lib/ossl-modules') };
  const options = { cwd: folder, encoding: 'buffer', env } as const;
  return (await run(join(tools, 'openssl'), command.split(' '), options)).stdout;
}

beforeAll(async () => {
  tools = await ensureTools(() => undefined);
  folder = await mkdtemp(join(tmpdir(), 'outrigger-pki-'));
  const names =
    'subjectAltName=URI:spiffe://a/b,IP:::1,email:a@b.example,IP:10.0.0.1,DNS:a.example';
  for (const [name, options] of [
    ['root', '-newkey rsa:2048'],
    ['middle', '-newkey ed25519 -CA root -CAkey rootKey'],
    ['leaf', `-newkey ec -pkeyopt group:P-256 -CA middle -CAkey middleKey -addext ${names}`],
  ]) {
    await openssl(`req -x509 -noenc -subj /CN=${name} -out ${name} -keyout ${name}Key ${options}`);
    for (const file of [name, `${name}Key`])
      pems[file] = await readFile(join(folder, file), 'utf8');
  }
  pems.chain = pems.leaf + pems.middle + pems.root;
  await writeFile(join(folder, 'others'), pems.root + pems.middle);
});

afterAll(() => rm(folder, { recursive: true }));

const exported = (options: string, password: string) =>
  openssl(
    `pkcs12 -export -in leaf -inkey leafKey -certfile others -passout pass:${password} ${options}`,
  );

test.each([
  ['-macalg sha256', 'pässword'],
  ['-macalg sha256', ''],
  ['-legacy', 'pässword'],
  ['-legacy', ''],
  ['-legacy -certpbe PBE-SHA1-RC2-128', 'p'],
  ['-macalg sha512 -keypbe aes-128-cbc -certpbe NONE', 'p'],
  ['-nomac -keypbe NONE', ''],
])(
  "OpenSSL's PKCS#12 with %s and the password %j gives its key and ordered chain",
  async (options, password) => {
    const template = password
      ? '{{ pkcs12keyPass .password .file }}{{ pkcs12certPass .password .file }}'
      : '{{ pkcs12key .file }}{{ pkcs12cert .file }}';
    const file = await exported(options, password);
    expect(await render(template, { file, password })).toBe(pems.leafKey + pems.chain);
  },
);

test('a PKCS#12 file that cannot be read says why', async () => {
  const read = (file, password) =>
    render('{{ pkcs12keyPass .password .file }}', { file, password });
  const file = await exported('-legacy', 'p');
  await expect(read(file, 'q')).rejects.toThrow('the password is wrong');
  await expect(read(file.toString('base64'), 'p')).rejects.toThrow('still in base64');
  await expect(
    read(await exported('-iter 400000 -keypbe NONE -certpbe NONE', 'p'), 'p'),
  ).rejects.toThrow('steps');
});

test.each([
  ['pemToPkcs12 .chain .leafKey', '', ['leaf', 'leafKey']],
  ['pemToPkcs12Pass .root .rootKey "é"', 'é', ['root', 'rootKey']],
  ['fullPemToPkcs12 .chain .leafKey', '', ['chain', 'leafKey']],
  ['fullPemToPkcs12Pass (print .chain "\\n") .leafKey "p"', 'p', ['chain', 'leafKey']],
  ['pemTruststoreToPKCS12 .chain', '', ['chain']],
  ['pemTruststoreToPKCS12Pass .root "p"', 'p', ['root']],
])('OpenSSL reads what %s writes', async (action, password, contents) => {
  await writeFile(join(folder, 'file'), await render(`{{ ${action} }}`, pems), 'base64');
  const read = String(await openssl(`pkcs12 -in file -noenc -passin pass:${password}`));
  expect(read.match(/-----BEGIN[^]*?-----END.*\n/g).join('')).toBe(
    contents.map((name) => pems[name]).join(''),
  );
  expect(read).toContain(action.includes('Truststore') ? 'friendlyName: CN=' : 'localKeyID');
});

test('a bundle in any order, with Windows line ends, is taken apart', async () => {
  const { root, middle, leaf, leafKey } = pems;
  const bundle = `Bag Attributes\n${middle}${leafKey}${root}\n${leaf}`.replaceAll('\n', '\r\n');
  const part = (filter) => render(`{{ .bundle | ${filter} }}`, { bundle });
  expect(await part('filterPEM "private key"')).toBe(leafKey);
  expect(await part('filterPEM "CERTIFICATE"')).toBe(middle + root + leaf);
  expect(await part('filterCertChain "leaf"')).toBe(leaf);
  expect(await part('filterCertChain "intermediate"')).toBe(middle);
  expect(await part('filterCertChain "root"')).toBe(root);
  await expect(render('{{ filterCertChain "leaf" (print .leaf .root) }}', pems)).rejects.toThrow(
    'one chain',
  );
});

test('certSANs lists every kind of name', async () => {
  expect(await render('{{ certSANs .leaf }}', pems)).toBe(
    '[a.example ::1 10.0.0.1 a@b.example spiffe://a/b]',
  );
});

test.each(['rootKey', 'middleKey', 'leafKey'])('the JWK of %s becomes PEM', async (name) => {
  const jwk = JSON.stringify(createPrivateKey(pems[name]).export({ format: 'jwk' }));
  expect(await render('{{ jwkPrivateKeyPem .jwk }}', { jwk })).toBe(pems[name]);
  expect(await render('{{ jwkPublicKeyPem .jwk }}', { jwk })).toBe(
    String(await openssl(`pkey -in ${name} -pubout`)),
  );
});

test.each(['SHA1', 'SHA256', 'SHA512'])('rsaDecrypt undoes OAEP with %s', async (oaepHash) => {
  const data = publicEncrypt({ key: pems.root, oaepHash }, Buffer.from('plain'));
  expect(
    await render(`{{ rsaDecrypt "RSA-OAEP" "${oaepHash}" .data .rootKey }}`, { ...pems, data }),
  ).toBe('plain');
});

test.each([
  'genCA "ca" 9999',
  'genCAWithKey "ca" 9 (genPrivateKey "ed25519")',
  'buildCustomCert (b64enc (genCAWithKey "ca" 9 .leafKey).Cert) (b64enc .leafKey)',
])('OpenSSL trusts a certificate signed by %s', async (authority) => {
  const template = `{{ $ca := ${authority} }}{{ $key := genPrivateKey "ecdsa" }}
    {{- list $ca (genSignedCertWithKey "db" (list "fe80::1") (list "db.example") 2 $ca $key) | toJson }}`;
  const [ca, signed] = JSON.parse(await render(template, pems));
  await writeFile(join(folder, 'ca'), ca.Cert);
  await writeFile(join(folder, 'signed'), signed.Cert);
  const checks = `-attime ${now / 1000 + 60} -verify_hostname db.example -verify_ip fe80::1 -purpose sslserver`;
  expect(String(await openssl(`verify -x509_strict -CAfile ca ${checks} signed`))).toBe(
    'signed: OK\n',
  );
  const certificate = new X509Certificate(signed.Cert);
  expect(certificate.checkPrivateKey(createPrivateKey(signed.Key))).toBe(true);
  expect(certificate.validToDate.getTime()).toBe(now + 2 * 86_400_000);
});

test('bcrypt gives a hash of the password with the label that Go gives it', async () => {
  const hash = await render('{{ bcrypt "pé" }}');
  expect(hash).toMatch(/^\$2a\$10\$/);
  expect(compareSync('pé', hash)).toBe(true);
});
