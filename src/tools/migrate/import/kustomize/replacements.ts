// Replacements are not rewritten. They must already treat an object and its successor alike.
import { isDeepStrictEqual } from 'node:util';
import type { Fate } from '../objects.ts';
import type { Replacement } from './overlay.ts';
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
  if (length === 0) return `the source at ${place} would select nothing. Point it at the successor`;
  return length > 1
    ? `the source at ${place} would select its successor too. Give it a group`
    : undefined;
}

function obstacleInTargets(
  { place, targets }: Replacement,
  old: Selectable,
  ours: Selectable,
): string | undefined {
  const fieldsOf = (each: Selectable): string[] =>
    targets
      .filter(
        ({ select, reject }) => selects(select, each) && !reject.some((it) => selects(it, each)),
      )
      .flatMap(({ fieldPaths }) => fieldPaths.map((path) => `/${path.replaceAll('.', '/')}`));
  const fields = fieldsOf(old);
  if (fields.some((field) => differing.test(field))) {
    return `the replacement at ${place} sets a field that has to differ for its successor. Make a patch of it`;
  }
  return isDeepStrictEqual(new Set(fields.map(renamed)), new Set(fieldsOf(ours)))
    ? undefined
    : `the replacement at ${place} would not do the same to its successor. Give it one target for each group, with Outrigger's kind and fields for outrigger.dev`;
}
