// Replacements are not rewritten. They must already treat an object and its successor alike.
import { isDeepStrictEqual } from 'node:util';
import { isWriter } from '../../manifests.ts';
import type { Fate } from '../objects.ts';
import type { Overlay, Replacement } from './overlay.ts';
import { selects, type Selectable } from './selectors.ts';
import { renamed } from './translate.ts';

/** These hold what keeps the old object from writing, or a kind that has another name now. */
const differing =
  /^\/(spec(\/externalSecretSpec)?(\/target(\/(creation|deletion)Policy)?|\/secretStoreRef)?|metadata(\/annotations)?|.*toreRef\/kind)$/;

export function obstacleIn(
  replacement: Replacement,
  old: Selectable,
  fate: Fate,
): string | undefined {
  const { apiVersion = '', kind = '' } = fate.ours ?? {};
  const ours = fate.ours && { ...old, object: { ...old.object, apiVersion, kind } };
  const remaining = [ours ?? [], fate.theirs ? old : []].flat();
  return (
    obstacleInSource(replacement, old, remaining) ??
    (ours && obstacleInTargets(replacement, old, ours))
  );
}

/** A source must select exactly one object. */
function obstacleInSource(
  { place, source }: Replacement,
  old: Selectable,
  remaining: Selectable[],
): string | undefined {
  if (!source || !selects(source, old)) return undefined;
  const { length } = remaining.filter((each) => selects(source, each));
  if (length === 0)
    return `the replacement's source at ${place} would select nothing. Make it select Outrigger's object`;
  return length > 1
    ? `the replacement's source at ${place} would select both ESO's object and Outrigger's. Add a group to the source`
    : undefined;
}

function fieldsSet({ targets }: Replacement, each: Selectable): string[] {
  return targets
    .filter(
      ({ select, reject }) => selects(select, each) && !reject.some((it) => selects(it, each)),
    )
    .flatMap(({ fieldPaths }) => fieldPaths.map((path) => `/${path.replaceAll('.', '/')}`));
}

function obstacleInTargets(
  replacement: Replacement,
  old: Selectable,
  ours: Selectable,
): string | undefined {
  const { place } = replacement;
  const fields = fieldsSet(replacement, old);
  if (fields.some((field) => differing.test(field))) {
    return `the replacement at ${place} sets a field that has to be different in Outrigger's object. Set that field with a patch instead`;
  }
  return isDeepStrictEqual(new Set(fields.map(renamed)), new Set(fieldsSet(replacement, ours)))
    ? undefined
    : `the replacement at ${place} would not change Outrigger's object as it changes ESO's. Give the replacement one target for each API group. In the target for outrigger.dev, use Outrigger's kind and fields`;
}

/** The fields that say nothing of which namespace reads or writes which key. */
const ungranted =
  /^\/(metadata\/(labels|annotations)|spec(\/\w+Spec)?\/(target|template|refresh\w+|data\/[^/]+\/(secretKey|remoteRef\/property)))(\/|$)/;

/** The part of an overlay that may change which grants an object needs, and that no build here follows. */
export function unfollowedIn(
  { replacements, unknowns }: Overlay,
  built: Selectable,
): string | undefined {
  // Nothing names a writer, whereas a store is found by its name.
  const matters = (field: string): boolean =>
    !ungranted.test(field) && !(field === '/metadata/name' && isWriter(built.object));
  const [setting] = replacements.flatMap((each) =>
    fieldsSet(each, built)
      .filter(matters)
      .map(
        (field) => `the replacement at ${each.place} sets ${field.slice(1).replaceAll('/', '.')}`,
      ),
  );
  return setting ?? unknowns[0];
}
