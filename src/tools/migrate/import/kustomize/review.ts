// Finds what an import has to change in the overlays, and the objects for which it cannot.
import { isOfLastOperator, lookupIn, textAt, type Found, type Lookup } from '../../manifests.ts';
import type { Fates } from '../objects.ts';
import type { Surroundings } from '../slamdev.ts';
import { isSuperseded } from '../successor.ts';
import { Builds, selectable, type Changes } from './build.ts';
import { faultIn, isUnchanged, paired, type Pair } from './compare.ts';
import { outermostOf, type Overlay, type Patch, type PatchEntry } from './overlay.ts';
import { fateOf, hasSameEffect, type PatchFate } from './patch-fates.ts';
import { obstacleIn } from './replacements.ts';
import { selectorIn, selects } from './selectors.ts';

export class Review {
  /** A patch that is not here stays as it is. */
  readonly patchFates = new Map<Patch, PatchFate>();
  /** Why an object has to stay as it is. While there are any, the patches' fates are of no use. */
  readonly obstacles = new Map<Found, string>();
  readonly #fates: Fates;
  readonly #before: Builds;
  readonly #changing: Set<Found>;
  readonly #surroundings: Surroundings;
  readonly #refused: Lookup;

  constructor(overlays: Overlay[], before: Builds, fates: Fates, surroundings: Surroundings) {
    this.#fates = fates;
    this.#before = before;
    this.#surroundings = surroundings;
    this.#refused = lookupIn(
      surroundings.objects.filter(
        (each) => isOfLastOperator(each.object) && !isSuperseded(each.object) && !fates.has(each),
      ),
    );
    this.#changing = new Set(
      [...fates].flatMap(([found, { ours, theirs }]) => (ours || !theirs ? found : [])),
    );
    for (const overlay of overlays) {
      this.#decidePatches(overlay);
      this.#checkUnpatchable(overlay);
    }
    this.#checkSharedFiles(overlays);
    if (this.obstacles.size > 0) return;

    const after = new Builds(overlays, this.#changes());
    const [outermost, patched] = [outermostOf(overlays), before.patched()];
    for (const overlay of overlays) {
      for (const pair of paired(before.of(overlay), after.of(overlay)))
        this.#compare(pair, outermost.has(overlay) && patched.has(pair.origin));
    }
  }

  #refuse(all: Iterable<Found>, obstacle: string | undefined): void {
    for (const found of obstacle ? all : []) {
      if (obstacle && this.#changing.has(found) && !this.obstacles.has(found))
        this.obstacles.set(found, obstacle);
    }
  }

  /** It was given, and some of its objects are from where import cannot look. */
  #mayHaveAny(overlay: Overlay): boolean {
    const isUnused = overlay.isComponent && !this.#before.met.has(overlay);
    return overlay.isGiven && (overlay.unseen === 'remote' || isUnused);
  }

  #decidePatches(overlay: Overlay): void {
    const siblings = overlay.patches.flatMap(({ patches }) => patches);
    for (const patch of siblings) {
      const known = this.#before.selected.get(patch);
      const selected = known ? [...known] : this.#guessSelected(overlay, patch);
      if (!selected.some((found) => this.#changing.has(found))) continue;
      const hasUnseen = this.#before.reachingUnseen.has(patch);
      const fate = fateOf(patch, { selected, hasUnseen, siblings }, this.#fates);
      const obstacle = typeof fate === 'string' ? fate : obstacleToChange(patch, Boolean(known));
      if (!obstacle && typeof fate === 'object') this.patchFates.set(patch, fate);
      else if (fate && !isHarmless(patch, fate))
        this.#refuse(selected, `the patch at ${patch.entry.place} ${obstacle ?? ''}`);
    }
  }

  #guessSelected(overlay: Overlay, { target, body }: Patch): Found[] {
    const selector = this.#mayHaveAny(overlay) && (target ?? selectorIn(body));
    if (!selector) return [];
    // The base that cannot be seen may have moved them.
    const anywhere = { ...selector, namespace: undefined };
    return [...this.#changing].filter(({ object }) => selects(anywhere, selectable(object)));
  }

  #checkUnpatchable(overlay: Overlay): void {
    const { unknowns, replacements } = overlay;
    if (unknowns.length + replacements.length === 0) return;
    const met = this.#before.met.get(overlay)?.flat() ?? [];
    const resources =
      met.length === 0 && this.#mayHaveAny(overlay)
        ? Array.from(this.#changing, (origin) => ({ origin, ...selectable(origin.object) }))
        : met;
    for (const resource of resources) {
      const fate = this.#fates.get(resource.origin) ?? {};
      const obstacles = replacements.map((each) => obstacleIn(each, resource, fate));
      this.#refuse([resource.origin], unknowns[0] ?? obstacles.find(Boolean));
    }
  }

  /** Several entries may name one file, which can hold only one text. */
  #checkSharedFiles(overlays: Overlay[]): void {
    const all = overlays.flatMap(({ patches }) => patches.flatMap((entry) => entry.patches));
    for (const patches of Map.groupBy(all, ({ document }) => document).values()) {
      const bodies = patches.flatMap((patch) => this.#patchesFor(patch).slice(0, 1));
      const [first] = bodies;
      const agrees = ({ body, target }: Patch): boolean =>
        hasSameEffect(body, first?.body) &&
        (target !== undefined || bodies.every((it) => typeOf(it) === textAt(body, 'apiVersion')));
      if (bodies.every(agrees)) continue;
      for (const patch of patches) {
        const obstacle = `the patch at ${patch.entry.place} has to change, but its file also patches objects that are not imported. Put the patch in a file of its own`;
        if (this.patchFates.has(patch))
          this.#refuse(this.#before.selected.get(patch) ?? [], obstacle);
      }
    }
  }

  #patchesFor(patch: Patch): Patch[] {
    const fate = this.patchFates.get(patch);
    return fate ? [fate.ours ?? [], fate.theirs ?? []].flat() : [patch];
  }

  #changes(): Changes {
    return {
      objectsFor: (found) => {
        const { ours, theirs } = this.#fates.get(found) ?? { theirs: found.object };
        return [
          ...(ours ? [{ object: { ...ours }, isSuccessor: true }] : []),
          ...(theirs ? [{ object: theirs, isSuccessor: false }] : []),
        ];
      },
      patchesFor: (patch) =>
        this.#patchesFor(patch).map(({ body, ...rest }) => ({
          ...rest,
          body: Array.isArray(body) ? body.filter((operation) => operation !== undefined) : body,
        })),
    };
  }

  #compare({ origin, before, after }: Pair, mustBeComplete: boolean): void {
    const fate = this.#fates.get(origin);
    const entries = [before ?? [], after].flat().flatMap(({ patchedBy }) => patchedBy);
    if (entries.length === 0 && !mustBeComplete && before && after.length > 0) return;
    if (before && fate?.ours) {
      this.#refuse(
        [origin],
        faultIn({ before, after, fate, mustBeComplete }, this.#surroundings, this.#refused),
      );
    } else if (!isUnchanged(this.#changing.has(origin) ? undefined : before, after)) {
      const obstacle = `import has to change its patches, and that would also change the object at ${placeOf(origin)}. Import both objects, or give each its own patch`;
      this.#refuse([origin, ...this.#selectedBy(entries)], obstacle);
    }
  }

  #selectedBy(entries: PatchEntry[]): Found[] {
    const changed = entries.flatMap(({ patches }) =>
      patches.filter((it) => this.patchFates.has(it)),
    );
    return changed.flatMap((patch) => [...(this.#before.selected.get(patch) ?? [])]);
  }
}

const placeOf = (found: Found): string => found.placeOf?.([]) ?? '';

const typeOf = ({ body }: Patch): string | undefined => textAt(body, 'apiVersion');

function obstacleToChange({ entry }: Patch, isKnown: boolean): string | undefined {
  if (!isKnown) {
    return "may apply to it, but import cannot see that overlay's objects. Make the patch work for both ESO's object and Outrigger's, or import the output of kubectl kustomize";
  }
  if (entry.notGiven) return `has to change too. Give the folder of ${entry.notGiven} as well`;
  const given = entry.document.value();
  const isText = [[], ['patch'], ['path']].some((field) =>
    textAt(given, ...entry.list, entry.index, ...field),
  );
  return isText ? undefined : 'has to change. Write the patch as a string, or put it in a file';
}

/** A patch whose target selects nothing does nothing. One without a target fails the build. */
const isHarmless = ({ target }: Patch, fate: PatchFate | string): boolean =>
  target !== undefined && typeof fate === 'object' && Object.keys(fate).length === 0;
