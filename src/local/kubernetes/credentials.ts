import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { loopback, type Site } from '../site.ts';
import { run } from '../tools.ts';

export interface Certificate {
  certFile: string;
  keyFile: string;
  pem: Buffer;
}

/** A self-signed certificate for the loopback address. Its key also signs service account tokens. */
export async function makeCertificate({ workspace, tools }: Site): Promise<Certificate> {
  const certFile = join(workspace.state, 'tls.crt');
  const keyFile = join(workspace.state, 'tls.key');
  await run(join(tools, 'openssl'), [
    ...['req', '-x509', '-noenc', '-days', '365', '-subj', '/CN=outrigger-local'],
    ...['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1'],
    ...['-addext', `subjectAltName=IP:${loopback}`, '-keyout', keyFile, '-out', certFile],
  ]);
  return { certFile, keyFile, pem: await readFile(certFile) };
}

export interface Login {
  name: string;
  server: string;
  ca: Buffer;
  token: string;
}

/** A kubeconfig with a context for each login. The first is current. */
export function kubeconfigOf(logins: readonly Login[]): string {
  return stringify({
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': logins[0]?.name,
    contexts: logins.map(({ name }) => ({ name, context: { cluster: name, user: name } })),
    users: logins.map(({ name, token }) => ({ name, user: { token } })),
    clusters: logins.map(({ name, server, ca }) => ({
      name,
      cluster: { server, 'certificate-authority-data': ca.toString('base64') },
    })),
  });
}
