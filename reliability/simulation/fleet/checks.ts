// What must hold between a hub and its member.
import { isDeepStrictEqual } from 'node:util';
import { ownerOf } from '../../../src/shared/apply/ownership.ts';
import { fieldOf, objectText, type Live } from '../../../src/shared/kube/objects.ts';
import { placementsIn } from '../../../src/shared/kit/placement-status.ts';
import { home } from '../app.ts';
import { dataOf, isForeign, readyOf } from '../checks/observations.ts';
import type { ObjectStore, Place } from '../models/object-store.ts';
import type { World } from '../world.ts';
import { chosen, Spread, spreader } from './app.ts';

const childrenIn = (member: ObjectStore): Live[] =>
  member.all('ConfigMap').filter((live) => ownerOf(live));

/** So a removal is never taken for done, and an owner never goes, while the child is still there. */
export function checkListed(world: World, member: ObjectStore): void {
  const owners = world.objects.all('Spread');
  for (const child of childrenIn(member)) {
    const owner = owners.find(({ metadata }) => metadata.uid === ownerOf(child)?.uid);
    const entries = (owner ? placementsIn(owner, spreader) : []).flatMap(
      ({ inventory }) => inventory,
    );
    const { namespace, name } = child.metadata;
    if (!entries.some((each) => each.name === name && [namespace, '*'].includes(each.namespace)))
      world.violate('The hub lists all that it has elsewhere', objectText(child));
  }
}

export function faultsOfSpread(world: World, member: ObjectStore, live: Live): string[] {
  const { metadata, spec } = Spread.parse(live);
  const namespaces = member
    .all('Namespace')
    .flatMap(({ metadata: { name, labels } }) => (labels?.[chosen] === undefined ? [] : name));
  const hasExpired = (spec.expiresAt ?? Infinity) <= world.time.now();
  const places = (hasExpired ? [] : spec.children).flatMap((child) =>
    (child === 'each' ? namespaces : [home]).map((namespace): Place => ({
      kind: 'ConfigMap',
      namespace,
      name: `${metadata.name}-${child}`,
    })),
  );
  const wanted = places.map((place) => member.get(place));
  const data = fieldOf(
    world.objects.get({ kind: 'ConfigMap', namespace: home, name: spec.input }),
    'data',
  );
  const withInput = wanted.some(isForeign) ? 'Conflict' : 'Succeeded';
  const expected = data || hasExpired ? withInput : 'NoInput';
  const reason = String(readyOf(live)?.reason);
  if (reason !== expected) return [`says ${reason}, and not ${expected}`];
  if (expected !== 'Succeeded') return [];
  return [
    ...childrenIn(member)
      .filter((child) => !wanted.includes(child))
      .map((child) => `still has ${objectText(child)}`),
    ...places
      .filter((_, index) => !isDeepStrictEqual(dataOf(wanted[index]), data))
      .map(({ name }) => `has a missing or stale ${name}`),
  ];
}
