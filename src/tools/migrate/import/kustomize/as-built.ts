// The objects that reach a cluster: what each overlay builds, and whatever is in no overlay.
import type { Findings, Found } from '../../manifests.ts';
import { Builds } from './build.ts';
import { isOverlay, outermostOf, type Overlay } from './overlay.ts';

/** An overlay that another includes counts only as a part of that one. */
export function asBuilt(written: Found[], overlays: Overlay[], { notes }: Findings): Found[] {
  notes.push(...unseenIn(overlays));
  const builds = new Builds(overlays);
  const built = [...outermostOf(overlays)].flatMap((overlay) =>
    builds.of(overlay).map(({ origin, object, failedAt, unfollowed }): Found => {
      const found = {
        ...origin,
        object,
        written: origin.object,
        overlay: overlay.place,
        unfollowed,
      };
      const message = `the patch at ${failedAt?.place} cannot be applied to it`;
      return failedAt ? { ...found, refusal: { place: origin.placeOf?.([]), message } } : found;
    }),
  );
  const included = new Set(
    [...builds.met.keys()].flatMap(({ resources }) => resources.filter((it) => !isOverlay(it))),
  );
  return [...built, ...written.filter((found) => !included.has(found))];
}

/** One line, since a repository may have hundreds. */
function unseenIn(overlays: Overlay[]): string[] {
  const [first, ...others] = overlays.filter(({ unseen }) => unseen);
  if (!first) return [];
  const places = first.place + (others.length > 0 ? ` and ${others.length} more` : '');
  return [
    `${places}: what a remote base or a chart adds is not in these grants. For that: kubectl kustomize OVERLAY | outrigger import --grants -`,
  ];
}
