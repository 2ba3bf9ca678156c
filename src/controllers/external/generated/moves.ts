// After an edit, pairs the calls that have lost their values with the values that have lost their calls.
import type { Moves, Use, Value } from './values.ts';

/** More than all the other parts of a site together. */
const firstPartWeight = 100;

/** Zero if a value cannot serve a call. */
function likeness(use: Use, value: Value): number {
  if (use.call !== value.call || (use.item ?? value.item) !== (value.item ?? use.item)) return 0;
  const [first, ...rest] = use.site;
  const differing = rest.findIndex((part, index) => part !== value.site[index + 1]);
  return (
    (first === value.site[0] ? firstPartWeight : 0) + (differing < 0 ? rest.length : differing)
  );
}

/** The best pairs go first, so that a call that is new does not take the value of one that comes after it. */
export function movesAmong(missed: ReadonlyMap<number, Use>, displaced: readonly Value[]): Moves {
  const pairs = [...missed]
    .flatMap(([number, use]) =>
      displaced.map((value) => ({ number, value, score: likeness(use, value) })),
    )
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score);
  const byNumber = new Map<number, Value>();
  const unpaired = new Set(displaced);
  for (const { number, value } of pairs)
    if (!byNumber.has(number) && unpaired.delete(value)) byNumber.set(number, value);

  return (use, number, isFree) => {
    const fits = (value: Value | undefined): boolean =>
      value !== undefined && isFree(value) && likeness(use, value) > 0;
    // A call whose argument is another generated value shows what it is only once that has moved.
    return [byNumber.get(number), ...unpaired].find(fits);
  };
}
