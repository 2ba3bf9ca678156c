import { parse, YAMLError } from 'yaml';
import * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import { errorName } from '../util/errors.ts';
import { KubeconfigError } from './errors.ts';
import type { Connection } from './transport.ts';

const pem = z
  .base64()
  .transform((text) => Buffer.from(text, 'base64'))
  .optional();
const entries = z.array(z.looseObject({ name: z.string() }));

const Kubeconfig = z.object({
  'current-context': z.string().optional(),
  contexts: z.array(
    z.object({ name: z.string(), context: z.object({ cluster: z.string(), user: z.string() }) }),
  ),
  clusters: entries,
  users: entries,
});

const Chosen = z.object({
  cluster: z.object({
    server: z.url({ protocol: /^https$/ }),
    'certificate-authority-data': pem,
    'tls-server-name': z.string().optional(),
  }),
  user: z
    .object({
      token: z.string().optional(),
      'client-certificate-data': pem,
      'client-key-data': pem,
    })
    .refine(
      (user) => user.token ?? (user['client-certificate-data'] && user['client-key-data']),
      'needs a token, or client-certificate-data and client-key-data',
    ),
});

/**
 * Reads a kubeconfig that stands alone. Files and `exec` plugins are not followed: a function has
 * neither, and must not run what a document tells it to.
 */
export function parseKubeconfig(text: string): Connection {
  const config = checked(Kubeconfig, yamlOf(text));
  const current = config['current-context'];
  const candidates = config.contexts.filter(({ name }) => !current || name === current);
  const [chosen] = candidates;
  if (!chosen || candidates.length > 1)
    throw new KubeconfigError('current-context names no context');
  const { cluster, user } = checked(Chosen, {
    cluster: config.clusters.find(({ name }) => name === chosen.context.cluster)?.cluster,
    user: config.users.find(({ name }) => name === chosen.context.user)?.user,
  });
  const tls = {
    ca: cluster['certificate-authority-data'],
    servername: cluster['tls-server-name'],
    cert: user['client-certificate-data'],
    key: user['client-key-data'],
  };
  return { server: cluster.server, tls, token: user.token };
}

function yamlOf(text: string): unknown {
  try {
    return parse(text, { logLevel: 'error', merge: true }) ?? {};
  } catch (error) {
    const line = error instanceof YAMLError ? error.linePos?.[0].line : undefined;
    throw new KubeconfigError(`it is not valid YAML (${errorName(error)} on line ${line ?? '?'})`);
  }
}

function checked<T>(schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path, message }) => `${toDotPath(path)}: ${message}`);
  throw new KubeconfigError(faults.join('; '));
}
