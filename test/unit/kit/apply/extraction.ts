import { expect, test } from '@jest/globals';
import { extract, legacy } from 'outrigger/apply';
import { Deployment, Service } from 'outrigger/kinds';

const identity = { apiVersion: 'v1', kind: 'Service', metadata: { name: 's', namespace: 'n' } };
const applied = (fieldsV1, more) => ({ manager: 'm', operation: 'Apply', fieldsV1, ...more });
const withEntries = (spec, ...managedFields) => ({
  ...identity,
  metadata: { ...identity.metadata, uid: 'u', resourceVersion: '1', managedFields },
  spec,
});
const specOf = (spec, owned) =>
  extract(Service, withEntries(spec, applied({ 'f:spec': owned })), 'm').toJSON().spec;

export default function extraction() {
  test('gives only the identity if the manager has no entry of an apply to the object itself', () => {
    const owned = { 'f:spec': { 'f:type': {} } };
    const entries = [{ operation: 'Update' }, { subresource: 'status' }, { manager: 'other' }].map(
      (each) => applied(owned, each),
    );
    expect(extract(Service, withEntries({ type: 'NodePort' }, ...entries), 'm').toJSON()).toEqual(
      identity,
    );
  });

  const [dns, web] = [
    { port: 53, protocol: 'UDP', name: 'dns' },
    { port: 53, name: 'web' },
  ];
  test.each([
    [
      'an atomic map whole',
      { selector: { a: '1' } },
      { 'f:selector': {} },
      { selector: { a: '1' } },
    ],
    [
      'an atomic list whole',
      { externalIPs: ['a'] },
      { 'f:externalIPs': {} },
      { externalIPs: ['a'] },
    ],
    [
      'none of what is in a granular leaf',
      { ports: [dns], sessionAffinityConfig: { clientIP: {} } },
      { 'f:ports': {}, 'f:sessionAffinityConfig': {} },
      { ports: [], sessionAffinityConfig: {} },
    ],
    [
      'nothing for a path that is absent',
      { type: 'a' },
      { 'f:type': {}, 'f:clusterIP': {}, '.': {} },
      { type: 'a' },
    ],
    [
      'an item by its keys in any order, and no key unowned',
      { ports: [web, dns] },
      { 'f:ports': { 'k:{"protocol":"UDP","port":53}': { '.': {}, 'f:name': {} } } },
      { ports: [{ name: 'dns' }] },
    ],
    [
      "an item by a key's default",
      { ports: [dns, web] },
      { 'f:ports': { 'k:{"port":53,"protocol":"TCP"}': { 'f:name': {} } } },
      { ports: [{ name: 'web' }] },
    ],
    [
      'only the keys of an item that is a leaf',
      { ports: [dns] },
      { 'f:ports': { 'k:{"port":53,"protocol":"UDP"}': {} } },
      { ports: [{ port: 53, protocol: 'UDP' }] },
    ],
    [
      'nothing by an index or an unknown prefix',
      { ports: [dns], type: 'a' },
      { 'f:ports': { 'i:0': {} }, 'x:type': {} },
      { ports: [] },
    ],
  ])('takes %s', (_, spec, owned, expected) => expect(specOf(spec, owned)).toEqual(expected));

  test('keeps the live order of a set, and splits a name at its first colon only', () => {
    const owned = {
      'f:finalizers': { 'v:"a"': {}, 'v:"c"': {} },
      'f:annotations': { 'f:x:y': {} },
    };
    const live = withEntries({}, applied({ 'f:metadata': owned }));
    Object.assign(live.metadata, {
      finalizers: ['c', 'b', 'a'],
      annotations: { 'x:y': '1', z: '2' },
    });
    expect(extract(Service, live, 'm').withFinalizers('d').toJSON().metadata).toEqual({
      ...identity.metadata,
      ...{ finalizers: ['c', 'a', 'd'], annotations: { 'x:y': '1' } },
    });
  });

  test('refuses damaged managedFields, and an object of another kind or version', () => {
    expect(() => specOf({ type: 'a' }, { type: {} })).toThrow('no colon');
    expect(() => specOf({ ports: [dns] }, { 'f:ports': { 'k:{port': {} } })).toThrow('JSON');
    expect(() => extract(Deployment, identity, 'm')).toThrow('from a Service of v1');
    const served = { ...identity, apiVersion: 'apps/v1', kind: 'Deployment' };
    expect(() => extract(legacy.Deployment, served, 'm')).toThrow('extensions/v1beta1');
  });
}
