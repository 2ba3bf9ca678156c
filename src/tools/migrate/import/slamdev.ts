// The kinds of slamdev/external-secrets-operator, which reads folders of Vault or Consul as variables.
import * as z from 'zod';
import { slamdevGroup } from '../../../controllers/external/adoption/predecessors.ts';
import { conversions } from '../../../controllers/external/data/keys.ts';
import { fit, type Fault } from '../../../controllers/external/eso/fit.ts';
import type { Translation } from '../../../controllers/external/eso/translate.ts';
import { ExternalBackend } from '../../../controllers/external/kinds/backend.ts';
import { ExternalConfigMap, ExternalSecret } from '../../../controllers/external/kinds/sync.ts';
import { existingKind, groupOf, type Kind } from '../../../shared/kube/kind.ts';
import type { Manifest } from '../../convert/manifest-text.ts';
import { lookupIn, textAt, type Found } from '../manifests.ts';

/** What an object of this operator does not say itself. */
export interface Surroundings {
  objects: readonly Found[];
  /** For a backend whose Secret is not among the objects. */
  server?: string;
}

const apiVersion = `${slamdevGroup}/v1alpha1`;
const ours: Kind[] = [ExternalBackend, ExternalSecret, ExternalConfigMap];

export const slamdevKinds: Kind[] = ours.map(({ kind, plural }) =>
  existingKind({ apiVersion, kind, plural, namespaced: true }),
);

const Name = z.string().min(1);
const BackendSpec = z.object({ type: z.enum(['Vault', 'Consul']), secretName: Name });
const SyncSpec = z.object({ backendName: Name, keys: z.array(Name).min(1) });

/** The keys of a backend's Secret. */
const keysOf = {
  Vault: { address: 'addr', token: 'token' },
  Consul: { address: 'httpAddr', token: 'httpToken' },
};

type Mapping = { spec: object } | { fault: Fault };

export function translateSlamdev(
  theirs: Manifest,
  surroundings: Surroundings,
): Translation | undefined {
  const kind = ours.find((each) => each.kind === theirs.kind);
  if (!kind || theirs.apiVersion !== apiVersion) return undefined;
  const isBackend = kind === ExternalBackend;
  const { value, faults } = fit(isBackend ? BackendSpec : SyncSpec, theirs.spec);
  const refused = (all: Fault[]): Translation => ({
    kind,
    spec: undefined,
    faults: all.map(({ path, message }) => ({ path: ['spec', ...path], message })),
  });
  if (faults.length > 0) return refused(faults);
  const namespace = textAt(theirs, 'metadata', 'namespace');
  const mapping = isBackend
    ? backendOf(BackendSpec.parse(value), namespace, surroundings)
    : syncOf(SyncSpec.parse(value), namespace, surroundings);
  return 'fault' in mapping ? refused([mapping.fault]) : { kind, spec: mapping.spec, faults: [] };
}

function backendOf(
  { type, secretName: name }: z.infer<typeof BackendSpec>,
  namespace: string | undefined,
  { objects, server: given }: Surroundings,
): Mapping {
  const { address, token } = keysOf[type];
  const secret = lookupIn(objects)('Secret', name, namespace)[0]?.object;
  const server = originOf(valueIn(secret, address)) ?? originOf(given);
  if (!server) {
    const message = `the server's address is under ${address} in Secret ${name}. Give that Secret's file too, or --server`;
    return { fault: { path: ['secretName'], message } };
  }
  const hasToken = type === 'Vault' || !secret || valueIn(secret, token) !== undefined;
  const auth = hasToken && { auth: { tokenSecretRef: { name, key: token } } };
  return { spec: { provider: { [type.toLowerCase()]: { server, ...auth } } } };
}

function valueIn(secret: Manifest | undefined, key: string): string | undefined {
  const encoded = textAt(secret, 'data', key);
  return (
    textAt(secret, 'stringData', key) ?? (encoded && Buffer.from(encoded, 'base64').toString())
  );
}

/** Consul's clients take an address without a scheme. Credentials in one must not reach a manifest. */
function originOf(address: string | undefined = ''): string | undefined {
  const text = address.trim();
  const url = URL.parse(text.includes('://') ? text : `http://${text}`);
  return url?.protocol.startsWith('http') ? url.origin : undefined;
}

/** Each key is a value or a folder, or both, and one that is missing is skipped. */
function syncOf(
  { backendName: name, keys }: z.infer<typeof SyncSpec>,
  namespace: string | undefined,
  { objects }: Surroundings,
): Mapping {
  const backend = lookupIn(objects)(ExternalBackend.kind, name, namespace).find(
    ({ object }) => groupOf(object) === slamdevGroup,
  )?.object;
  if (!backend) {
    const message = `keys mean one thing in Vault and another in Consul. Give the file of ExternalBackend ${name} too`;
    return { fault: { path: ['backendName'], message } };
  }
  const extract = (key: string): object => ({
    extract: { key, conversionStrategy: 'Env' },
    optional: true,
  });
  const folderOf = (key: string): string => key.replace(/\/?$/, '/');
  if (textAt(backend, 'spec', 'type') === 'Vault') {
    const dataFrom = keys.flatMap((key) => [...new Set([key, folderOf(key)])].map(extract));
    return { spec: { backendRef: { name }, dataFrom } };
  }
  const values = keys.filter((key) => !key.endsWith('/'));
  const byName = new Map(values.map((key) => [conversions.Env(key.replace(/.*\//s, '')), key]));
  const data = Array.from(byName, ([secretKey, key]) => ({
    secretKey,
    remoteRef: { key },
    optional: true,
  }));
  const dataFrom = keys.map(folderOf).map(extract);
  return { spec: { backendRef: { name }, dataFrom, ...(data.length > 0 && { data }) } };
}
