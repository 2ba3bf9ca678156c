import { expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { parseKubeconfig } from '../../../src/shared/kube/kubeconfig.ts';

const clean = `apiVersion: v1
kind: Config
current-context: b
contexts:
  - { name: a, context: { cluster: a, user: a } }
  - { name: b, context: { cluster: b, user: b } }
clusters:
  - { name: a, cluster: { server: "http://127.0.0.1:1" } }
  - { name: b, cluster: { server: "https://127.0.0.1:2", certificate-authority-data: Q0E= } }
users:
  - { name: a, user: { exec: { command: helper } } }
  - { name: b, user: { token: PLANTED } }
`;

test.each([
  ['as written', clean],
  ['with a byte-order mark and CRLF', `\ufeff${clean.replaceAll('\n', '\r\n')}`],
  ['as JSON', JSON.stringify(parse(clean))],
])('the current context is used, %s', (_, text) => {
  expect(parseKubeconfig(text)).toMatchObject({
    server: 'https://127.0.0.1:2',
    token: 'PLANTED',
    tls: { ca: Buffer.from('CA') },
  });
});

test.each([
  ['broken YAML', clean.replace('PLANTED }', 'PLANTED'), 'not valid YAML'],
  [
    'no current context among several',
    clean.replace('current-context: b\n', ''),
    'current-context',
  ],
  ['a server without TLS', clean.replace('https:', 'http:'), 'cluster.server'],
  ['a login that needs a plugin', clean.replace('user: b }', 'user: a }'), 'needs a token'],
])('%s is refused with its cause, and no credential', (_, text, cause) => {
  expect(() => parseKubeconfig(text)).toThrow(cause);
  expect(() => parseKubeconfig(text)).not.toThrow('PLANTED');
});
