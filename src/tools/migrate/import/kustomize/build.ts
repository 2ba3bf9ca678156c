// Works out what Kustomize makes of the objects that import knows.
import { isManifest, type Manifest } from '../../../convert/manifest-text.ts';
import { textAt, type Found } from '../../manifests.ts';
import { merged, patched } from './apply-patch.ts';
import { isOverlay, type Overlay, type Patch, type PatchEntry, type Settings } from './overlay.ts';
import { unfollowedIn } from './replacements.ts';
import { isLiteral, selectorIn, selects, type Selectable } from './selectors.ts';

export interface Resource extends Selectable {
  origin: Found;
  /** The same for an object and its successor. It differs for a base that is included twice. */
  position: string;
  isSuccessor: boolean;
  patchedBy: PatchEntry[];
  failedAt?: PatchEntry;
  /** The first part of its overlays that may change its grants unseen. */
  unfollowed?: string;
}

/** What stands in the files, in place of each object and each patch. */
export interface Changes {
  objectsFor(found: Found): { object: Manifest; isSuccessor: boolean }[];
  patchesFor(patch: Patch): Patch[];
}

const unchanged: Changes = {
  objectsFor: ({ object }) => [{ object, isSuccessor: false }],
  patchesFor: (patch) => [patch],
};

interface Built {
  resources: Resource[];
  hasUnseen: boolean;
}

export class Builds {
  /** What each patch has selected, in the builds so far. */
  readonly selected = new Map<Patch, Set<Found>>();
  /** Those that may also select objects which are not in any file. */
  readonly reachingUnseen = new Set<Patch>();
  /** What each overlay's replacements and transformers meet. */
  readonly met = new Map<Overlay, Resource[][]>();
  readonly #built = new Map<Overlay, Built>();
  readonly #changes: Changes;

  constructor(overlays: readonly Overlay[], changes = unchanged) {
    this.#changes = changes;
    for (const overlay of overlays) if (!overlay.isComponent) this.#build(overlay);
  }

  /** Nothing for a component, which is built only within others. */
  of(overlay: Overlay): Resource[] {
    return this.#built.get(overlay)?.resources ?? [];
  }

  /** The objects that any patch selects. */
  patched(): Set<Found> {
    return new Set([...this.selected.values()].flatMap((all) => [...all]));
  }

  #build(overlay: Overlay): Built {
    const built =
      this.#built.get(overlay) ?? this.#onTopOf({ resources: [], hasUnseen: false }, overlay, '');
    this.#built.set(overlay, built);
    return built;
  }

  #onTopOf(below: Built, overlay: Overlay, position: string): Built {
    const parts = overlay.resources.map((each) => this.#part(each));
    const own = parts.flatMap(({ resources }, index) =>
      resources.map((each) => ({ ...each, position: `${position}${index}/${each.position}` })),
    );
    const { resources, hasUnseen } = overlay.components.reduce(
      (soFar, component, index) => this.#onTopOf(soFar, component, `${position}c${index}/`),
      {
        resources: [...below.resources, ...own],
        hasUnseen: Boolean(overlay.unseen) || [below, ...parts].some((each) => each.hasUnseen),
      },
    );
    const patches = overlay.patches
      .flatMap((entry) => entry.patches)
      .flatMap((patch) => this.#changes.patchesFor(patch));
    for (const patch of patches) {
      if (hasUnseen && patch.target && !isLiteral(patch.target.name ?? ''))
        this.reachingUnseen.add(patch);
    }
    const isLate = ({ entry }: Patch): boolean => entry.list.at(-1) === 'patchesJson6902';
    const early = this.#applyAll(
      resources,
      patches.filter((each) => !isLate(each)),
    );
    const settled = early.map((each) => withSettings(each, overlay.settings));
    const result = this.#applyAll(settled, patches.filter(isLate)).map((each) => ({
      ...each,
      unfollowed: each.unfollowed ?? unfollowedIn(overlay, each),
    }));
    this.met.set(overlay, [...(this.met.get(overlay) ?? []), result]);
    return { resources: result, hasUnseen };
  }

  #part(part: Overlay | Found): Built {
    if (isOverlay(part)) return this.#build(part);
    const resources = this.#changes.objectsFor(part).map((each) => ({
      ...{ ...each, ...selectable(each.object) },
      ...{ origin: part, position: '', patchedBy: [] },
    }));
    return { resources, hasUnseen: false };
  }

  #applyAll(resources: Resource[], patches: Patch[]): Resource[] {
    return patches.reduce((soFar, patch) => {
      const selector = patch.target ?? selectorIn(patch.body);
      if (!selector) return soFar;
      return soFar.flatMap((each) => (selects(selector, each) ? this.#apply(patch, each) : each));
    }, resources);
  }

  #apply(patch: Patch, resource: Resource): Resource[] {
    this.selected.set(patch, (this.selected.get(patch) ?? new Set<Found>()).add(resource.origin));
    const object = patched(resource.object, patch);
    const patchedBy = [...resource.patchedBy, patch.entry];
    if (object === 'deleted') return [];
    if (object === 'failed') return [{ failedAt: patch.entry, ...resource, patchedBy }];
    return [{ ...holding(resource, object), patchedBy }];
  }
}

export function selectable(object: Manifest): Selectable {
  const [name = '', namespace = 'default'] = ['name', 'namespace'].map((field) =>
    textAt(object, 'metadata', field),
  );
  return { object, names: [name], namespaces: [namespace] };
}

function holding(resource: Resource, object: Manifest): Resource {
  const now = selectable(object);
  const names = [...new Set([...resource.names, ...now.names])];
  const namespaces = [...new Set([...resource.namespaces, ...now.namespaces])];
  return { ...resource, object, names, namespaces };
}

function withSettings(resource: Resource, settings: Settings): Resource {
  const { namePrefix = '', nameSuffix = '', labels, annotations } = settings;
  const namespace =
    settings.namespace ??
    textAt(resource.object, 'metadata', 'namespace') ??
    settings.defaultNamespace;
  const name = namePrefix + (textAt(resource.object, 'metadata', 'name') ?? '') + nameSuffix;
  const maps = Object.entries({ labels, annotations }).filter(
    ([, texts]) => Object.keys(texts).length > 0,
  );
  const metadata = { name, ...(namespace && { namespace }), ...Object.fromEntries(maps) };
  const object = merged(resource.object, { metadata });
  return isManifest(object) ? holding(resource, object) : resource;
}

/** Each object that is patched, with one of its patches. */
export function patchedAmong(overlays: readonly Overlay[]): Map<Found, PatchEntry> {
  const { selected } = new Builds(overlays);
  return new Map(
    [...selected].flatMap(([{ entry }, all]) =>
      Array.from(all, (found) => [found, entry] as const),
    ),
  );
}
