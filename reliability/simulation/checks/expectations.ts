// What should be, worked out from the specs and the backend alone.
import { isDeepStrictEqual } from 'node:util';
import { ExternalSecret } from '../../../src/controllers/external/kinds/sync.ts';
import { ownerOf } from '../../../src/shared/apply/ownership.ts';
import { fieldOf, objectText, type Live } from '../../../src/shared/kube/objects.ts';
import { childOf, Fan, home } from '../app.ts';
import { faultsOfSpread } from '../fleet/checks.ts';
import type { Place } from '../models/object-store.ts';
import type { World } from '../world.ts';
import { isForeign, readyOf, dataOf } from './observations.ts';

/** A parent that is stalled has whatever children it had. */
type Expectation = { stalled: string } | { children: [Place, data: object][] };

function ofSecret({ secrets }: World, live: Live): Expectation {
  const { data, target } = ExternalSecret.parse(live).spec;
  const keys = data?.map(({ secretKey }) => secretKey) ?? secrets.namesUnder('k');
  const found = keys.flatMap((key) => {
    const bytes = secrets.read(key)?.bytes;
    return bytes ? [[key, Buffer.from(bytes).toString('base64')] as const] : [];
  });
  const isShort = found.length < keys.length || found.length === 0;
  if (isShort && target.deletionPolicy === 'Retain') return { stalled: 'KeyNotFound' };
  const place = { kind: 'Secret', namespace: home, name: target.name ?? '' };
  return { children: found.length > 0 ? [[place, Object.fromEntries(found)]] : [] };
}

function ofFan({ objects }: World, live: Live): Expectation {
  const { metadata, spec } = Fan.parse(live);
  const data = fieldOf(
    objects.get({ kind: 'ConfigMap', namespace: home, name: spec.input }),
    'data',
  );
  if (!data) return { stalled: 'NoInput' };
  return {
    children: spec.children.map((child) => [
      { kind: 'ConfigMap', ...childOf(metadata.name, child) },
      data,
    ]),
  };
}

function expectationOf(world: World, parent: Live): Expectation {
  if (parent.kind === 'ExternalBackend') return { children: [] };
  const expected = (parent.kind === 'Fan' ? ofFan : ofSecret)(world, parent);
  const isBlocked =
    'children' in expected &&
    expected.children.some(([place]) => isForeign(world.objects.get(place)));
  return isBlocked ? { stalled: 'Conflict' } : expected;
}

/** All that is not as it should be. */
export function discrepancies(world: World, isExcused?: (parent: Live) => boolean): string[] {
  const all = world.objects.all();
  const parents = all.filter(({ metadata }) => metadata.generation !== undefined);
  const orphans = all.filter((live) => {
    const uid = ownerOf(live)?.uid;
    return uid !== undefined && !parents.some(({ metadata }) => metadata.uid === uid);
  });
  return [
    ...orphans.map((live) => `${objectText(live)} has outlived its owner`),
    ...parents
      .filter((parent) => !isExcused?.(parent))
      .flatMap((parent) =>
        faultsOf(world, parent).map((fault) => `${objectText(parent)} ${fault}`),
      ),
  ];
}

function faultsOf(world: World, parent: Live): string[] {
  const { uid, generation, deletionTimestamp } = parent.metadata;
  if (deletionTimestamp) return ['is still being deleted'];
  const ready = readyOf(parent);
  if (!ready || ready.observedGeneration !== generation) return ['has no status of its generation'];
  if (parent.kind === 'Spread') return faultsOfSpread(world, world.member.objects, parent);
  const expected = expectationOf(world, parent);
  if ('stalled' in expected) {
    return ready.reason === expected.stalled
      ? []
      : [`says ${String(ready.reason)}, and not ${expected.stalled}`];
  }
  if (ready.status !== 'True') return [`says ${String(ready.reason)}, and should be Ready`];
  const actual = world.objects.all().filter((live) => ownerOf(live)?.uid === uid);
  const wanted = expected.children.map(([place]) => world.objects.get(place));
  return [
    ...actual
      .filter((live) => !wanted.includes(live))
      .map((live) => `still has ${objectText(live)}`),
    ...expected.children
      .filter(([, data], index) => !isDeepStrictEqual(dataOf(wanted[index]), data))
      .map(([{ name }]) => `has a missing or stale ${name}`),
  ];
}
