// Patches over a chart that Kustomize renders. Without values they cannot be tried, so they must suit both objects.
import { textAt, type Found } from '../../manifests.ts';
import { chartOf } from '../helm/template.ts';
import type { Fates } from '../objects.ts';
import { realPathOf } from '../workspace.ts';
import { isOverlay, type Overlay, type Patch } from './overlay.ts';
import { fateOf } from './patch-fates.ts';
import { matches, selectorIn, selectsType } from './selectors.ts';

/** Why some of the charts' objects have to stay as they are. */
export function obstaclesOverCharts(
  overlays: readonly Overlay[],
  files: readonly { path: string; found: Found[] }[],
  fates: Fates,
): [Found, string][] {
  const byChart = Map.groupBy(files, ({ path }) => realPathOf(chartOf(path) ?? ''));
  return overlays.flatMap((overlay) => {
    const rendered = chartsUnder(overlay)
      .flatMap((chart) => byChart.get(chart) ?? [])
      .flatMap(({ found }) => found.filter((each) => fates.get(each)?.ours));
    const siblings = patchesOf(overlay);
    return siblings.flatMap((patch) => {
      const selected = rendered.filter((found) => maySelect(patch, found));
      if (selected.length === 0 || !fateOf(patch, { selected, siblings, hasUnseen: false }, fates))
        return [];
      const obstacle = `the patch at ${patch.entry.place} may apply to it, and would not work for Outrigger's object. Make that change in the chart's values instead`;
      return selected.map((found): [Found, string] => [found, obstacle]);
    });
  });
}

const known = new WeakMap<Overlay, string[]>();

function chartsUnder(overlay: Overlay): string[] {
  const below = [...overlay.resources.filter(isOverlay), ...overlay.components];
  const charts = known.get(overlay) ?? [
    ...new Set([...overlay.charts, ...below.flatMap(chartsUnder)]),
  ];
  known.set(overlay, charts);
  return charts;
}

const patchesOf = ({ patches, components }: Overlay): Patch[] => [
  ...patches.flatMap((entry) => entry.patches),
  ...components.flatMap(patchesOf),
];

function maySelect({ target, body }: Patch, { object }: Found): boolean {
  const selector = target ?? selectorIn(body);
  const name = textAt(object, 'metadata', 'name') ?? '';
  if (!selector || !selectsType(selector, object)) return false;
  return name.includes('{{') || matches(selector.name, name);
}
