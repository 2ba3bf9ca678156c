import type { PrinterColumn } from '../../../shared/kube/kind.ts';
import { propertyOf, type CrdSchema } from './crd-schema.ts';

const ready = '.status.conditions[?(@.type=="Ready")]';

const standardColumns: PrinterColumn[] = [
  { name: 'Ready', type: 'string', jsonPath: `${ready}.status` },
  { name: 'Reason', type: 'string', jsonPath: `${ready}.reason` },
  { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' },
  { name: 'Message', type: 'string', jsonPath: `${ready}.message`, priority: 1 },
];

/** The types of field that a column shows. For any other it stays empty. */
const shown = new Map([
  ['boolean', ['boolean']],
  ['date', ['string']],
  ['integer', ['integer', 'number']],
  ['number', ['integer', 'number']],
]);

/** A field, in which `\.` is a dot, or a subscript. */
const step = /\.((?:[\w-]|\\\.)+)|\[(?:-?\d+|\*|\?\([^()]*\))\]/g;

/** kubectl prints headings in capitals. */
function sameHeading(a: { name: string }, b: { name: string }): boolean {
  return a.name.toUpperCase() === b.name.toUpperCase();
}

/** A kind's own columns, and then the standard ones that they do not replace. */
export function withStandardColumns(own: readonly PrinterColumn[]): PrinterColumn[] {
  return [
    ...own,
    ...standardColumns.filter((each) => !own.some((column) => sameHeading(column, each))),
  ];
}

export function columnFaults(columns: readonly PrinterColumn[], root: CrdSchema): string[] {
  return columns.flatMap((column, index) => {
    const repeated = [{ name: 'Name' }, ...columns.slice(0, index)].some((each) =>
      sameHeading(each, column),
    );
    const fault = repeated ? 'there is a column of that name already' : pathFault(column, root);
    return fault ? `column ${column.name}: ${fault}.` : [];
  });
}

function pathFault({ jsonPath, type }: PrinterColumn, root: CrdSchema): string | undefined {
  if (!jsonPath.startsWith('.')) return 'its jsonPath must start with a dot, as .spec.size does';
  // The rest of JSONPath, and the fields that every object has, are left to the server.
  if (jsonPath.replace(step, '') || /^\.(metadata|apiVersion|kind)\b/.test(jsonPath)) {
    return undefined;
  }
  let schema = root;
  for (const { 0: text, 1: name, index } of jsonPath.matchAll(step)) {
    const next = name === undefined ? schema.items : fieldIn(schema, name.replaceAll('\\', ''));
    if (!next) return deadEnd(schema, jsonPath.slice(0, index) || 'the object', text);
    schema = next;
  }
  const fits = !schema.type || (shown.get(type)?.includes(schema.type) ?? true);
  return fits
    ? undefined
    : `it has the type ${type}, but ${jsonPath} is of type ${String(schema.type)}`;
}

function fieldIn(schema: CrdSchema, name: string): CrdSchema | undefined {
  return propertyOf(schema, name) ?? schema.additionalProperties;
}

function deadEnd(schema: CrdSchema, path: string, next: string): string | undefined {
  // Anything may be in there, or else it has been refused already.
  if (schema['x-kubernetes-preserve-unknown-fields'] || !schema.type) return undefined;
  if (schema.items) return `${path} is a list. Choose an item, as in ${path}[0]${next}`;
  const fields = Object.keys(schema.properties ?? {}).join(', ');
  return `${path} has no ${next}${fields && `. It has: ${fields}`}`;
}
