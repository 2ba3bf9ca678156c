import { shapeOfSchema, type Shape, type Topology } from '../../src/shared/kube/shape.ts';
import { quoted } from '../../src/tools/generate/source-text.ts';

/**
 * The source of the table of shapes: of the kinds, and of every type in them. `nameOf` names a schema
 * by its id.
 */
export function shapesModule(
  kindIds: readonly string[],
  schemas: ReadonlyMap<string, Topology>,
  nameOf: (id: string) => string,
): string {
  const reached = new Set(kindIds);
  const referred = (ref: string): Shape => {
    const id = ref.split('/').at(-1) ?? '';
    if (!schemas.get(id)?.properties) return {};
    reached.add(id);
    return { is: nameOf(id) };
  };
  const rows: string[] = [];
  // The set grows as it is walked.
  for (const id of reached) {
    const { fields = {}, atomic } = shapeOfSchema(schemas.get(id) ?? {}, referred);
    const shape = { fields: Object.fromEntries(Object.entries(fields).filter(isTelling)), atomic };
    rows.push(`${quoted(nameOf(id))}: ${JSON.stringify(shape)},`);
  }
  return [
    '// Generated from the API server: see docs/reference/kinds.md. Do not edit.',
    "import type { Shape } from '../shape.ts';",
    '',
    '// prettier-ignore',
    'export const builtInShapes: Record<string, Shape> = {',
    ...rows.sort().map((row) => `  ${row.replace(/"(\w+)":/g, '$1:')}`),
    '};',
  ].join('\n');
}

/** A scalar needs no entry, unless its name cannot be told from that of its `with…` method. */
function isTelling([name, shape]: [string, Shape]): boolean {
  return Object.keys(shape).length > 0 || /^[A-Z]/.test(name);
}
