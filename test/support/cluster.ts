import { readFileSync } from 'node:fs';
import { json } from 'node:stream/consumers';
import { expect } from '@jest/globals';
import * as builtIn from 'outrigger/kinds';
import { collectionPath } from '../../src/shared/kube/paths.ts';
import { eventually } from './eventually.ts';

const parsedLogs = new Map();

/** Parses only what is new, as tests poll logs that grow long. */
export function jsonLines(file) {
  const { end, lines } = parsedLogs.get(file) ?? { end: 0, lines: [] };
  const bytes = readFileSync(file);
  // The last line may still be being written.
  const newEnd = bytes.lastIndexOf('\n') + 1;
  const added = bytes
    .toString('utf8', end, newEnd)
    .split('\n')
    .filter((line) => line.startsWith('{'));
  parsedLogs.set(file, { end: newEnd, lines: lines.concat(added.map((line) => JSON.parse(line))) });
  return parsedLogs.get(file).lines;
}

/** From now on, `jsonLines` gives only what is added. */
export function forgetLines(file) {
  jsonLines(file);
  parsedLogs.get(file).lines = [];
}

/** A kind, given as one or by name: Kubernetes's if it has one of that name, and else ours. */
export function resourceOf(kind) {
  if (typeof kind !== 'string') return kind;
  const plural = `${kind.toLowerCase()}s`;
  const namespaced = !kind.startsWith('Cluster');
  return builtIn[kind] ?? { apiVersion: 'outrigger.dev/v1', kind, plural, namespaced };
}

/** Where each object that a `Namespace` has returned is. */
export const clustersOfObjects = new WeakMap();

/** One namespace of one cluster, as a user with kubectl sees it. */
export class Namespace {
  constructor(cluster, name) {
    this.cluster = cluster;
    this.name = name;
  }

  async call(method, path, body, type = 'application/json') {
    const request = { method, path, headers: { 'content-type': type }, body: JSON.stringify(body) };
    const response = await this.cluster.transport(request, AbortSignal.timeout(20_000));
    const answer = await json(response.body);
    if (response.status === 404 && method === 'GET') return undefined;
    if (response.status >= 300) throw new Error(`${response.status}: ${answer.message}`);
    for (const object of [answer, ...(answer.items ?? [])])
      clustersOfObjects.set(object, this.cluster);
    return answer;
  }

  path(kind, name = '') {
    return `${collectionPath(resourceOf(kind), this.name)}/${name}`;
  }

  apply(kind, name, { metadata, ...content } = {}, manager = 'user') {
    const { apiVersion, kind: type } = resourceOf(kind);
    const object = { apiVersion, kind: type, metadata: { name, ...metadata }, ...content };
    const path = `${this.path(kind, name)}?fieldManager=${manager}&force=true`;
    return this.call('PATCH', path, object, 'application/apply-patch+yaml');
  }

  edit(kind, name, changes) {
    return this.call('PATCH', this.path(kind, name), changes, 'application/merge-patch+json');
  }

  get(kind, name) {
    return this.call('GET', this.path(kind, name));
  }

  delete(kind, name) {
    return this.call('DELETE', this.path(kind, name));
  }

  async events(name) {
    const { items } = await this.get('Event');
    return items.filter(({ involvedObject }) => involvedObject.name === name);
  }

  /** A Secret's or ConfigMap's values as text. */
  async data(kind, name) {
    const object = await this.get(kind, name);
    if (kind === 'ConfigMap' || !object) return object && (object.data ?? {});
    const decode = ([key, value]) => [key, Buffer.from(value, 'base64').toString()];
    return Object.fromEntries(Object.entries(object.data ?? {}).map(decode));
  }

  expectData(kind, name, data) {
    return eventually(async () => expect(await this.data(kind, name)).toEqual(data));
  }

  expectGone(kind, name) {
    return eventually(async () => expect(await this.get(kind, name)).toBeUndefined());
  }

  /** Waits until Ready speaks of the current generation and is as given. Returns the object. */
  expectReady(kind, name, expected = { status: 'True' }) {
    return eventually(async () => {
      const object = await this.get(kind, name);
      const { generation } = object.metadata;
      expect(readyOf(object)).toMatchObject({ ...expected, observedGeneration: generation });
      expect(object.status.observedGeneration).toBe(generation);
      return object;
    });
  }

  expectFailure(kind, name, reason) {
    return this.expectReady(kind, name, { status: 'False', reason });
  }

  async backend(service = 'SecretsManager', name = 'aws', kind = 'ExternalBackend') {
    await this.apply(kind, name, { spec: { provider: { aws: { service, region: 'us-east-1' } } } });
  }

  /** An ExternalSecret that puts one remote value under the key `value`. */
  externalSecret(name, remoteRef, spec = {}) {
    const ref = typeof remoteRef === 'string' ? { key: remoteRef } : remoteRef;
    const data = [{ secretKey: 'value', remoteRef: ref }];
    return this.apply('ExternalSecret', name, {
      spec: { backendRef: { name: 'aws' }, data, ...spec },
    });
  }
}

export function readyOf(object) {
  return object.status.conditions?.find(({ type }) => type === 'Ready');
}
