import { createInterface } from 'node:readline';
import { expect } from '@jest/globals';
import { inProcess } from '../../support/programs/cli.ts';
import { awsStore, EsoEcr, EsoStore } from '../../support/objects/eso.ts';
import { eventually } from '../../support/eventually.ts';

/** A namespace with ESO's store `aws`, a key of its own, and the command aimed at it. */
export async function esoTenant(fleet, values = { user: 'app', password: 'hunter2' }) {
  const [ns] = await fleet.namespaces(1);
  const key = `teams/${ns.name}/db`;
  await fleet.put(key, JSON.stringify(values));
  await ns.apply(EsoStore, 'aws', { spec: awsStore });
  const run = (args, input) => inProcess([...args, '-n', ns.name], { env: fleet.stack.env, input });
  return { ns, key, values, run };
}

/** Makes ESO's generator `ecr`, and gives the reference to it. */
export async function ecrGenerator(ns) {
  const ref = (key) => ({ name: 'aws', key });
  const secretRef = { accessKeyIDSecretRef: ref('id'), secretAccessKeySecretRef: ref('key') };
  await ns.apply('Secret', 'aws', { stringData: { id: 'FIRSTKEY', key: 'dummy' } });
  await ns.apply(EsoEcr, 'ecr', { spec: { region: 'us-east-1', auth: { secretRef } } });
  return { apiVersion: EsoEcr.apiVersion, kind: EsoEcr.kind, name: 'ecr' };
}

/** Watches Secrets from now on. The result fails if any has since vanished, changed or lost its owners. */
export async function guard(ns, ...secrets) {
  const stop = new AbortController();
  const since = (await ns.get('Secret')).metadata.resourceVersion;
  const path = `${ns.path('Secret')}?watch=true&resourceVersion=${since}`;
  const { body } = await ns.cluster.transport({ method: 'GET', path, headers: {} }, stop.signal);
  const events = [];
  createInterface(body)
    .on('line', (line) => events.push(JSON.parse(line)))
    .on('error', (error) => events.push({ type: 'ERROR', object: { metadata: {}, error } }));
  const essence = ({ metadata, data }) => ({
    uid: metadata.uid,
    isOwned: metadata.ownerReferences !== undefined,
    data,
  });

  return async () => {
    // Events come in order, so with this one all have come.
    await ns.apply('Secret', 'last', { metadata: { labels: { since } } });
    const isLast = ({ object }) => object.metadata.labels?.since === since;
    await eventually(() => expect(events.some(isLast)).toBe(true));
    stop.abort();
    for (const secret of secrets) {
      const own = events.filter(({ object }) => object.metadata.name === secret.metadata.name);
      expect(own).not.toEqual([]);
      expect(own.map(({ type, object }) => [type, essence(object)])).toEqual(
        own.map(() => ['MODIFIED', essence(secret)]),
      );
    }
  };
}

/** Returns once the garbage collector has dealt with the deletion. */
export async function deleteAndCollect(ns, kind, name) {
  const { apiVersion, metadata } = await ns.get(kind, name);
  const owner = { apiVersion, kind: kind.kind ?? kind, name, uid: metadata.uid };
  await ns.apply('ConfigMap', 'canary', { metadata: { ownerReferences: [owner] } });
  await ns.delete(kind, name);
  await ns.expectGone('ConfigMap', 'canary');
}

export const ownersOf = ({ metadata }) =>
  (metadata.ownerReferences ?? []).map(({ apiVersion, controller }) => [apiVersion, !!controller]);
