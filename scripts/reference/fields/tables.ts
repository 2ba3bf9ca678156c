import type { CrdSchema } from '../../../src/tools/build/schema/crd-schema.ts';
import { code, table } from '../markdown.ts';
import { constraintsOf, prose, rulesOf, typeOf } from './cells.ts';

/** A heading of a kind's page, and the field whose table stands under it. */
interface Section {
  kind: string;
  file: string;
  heading: string;
  path: string;
}

const mostFieldsNamed = 4;

/** Writes the tables of all pages. An object's fields are listed once, and linked to from then on. */
export class FieldTables {
  readonly #listed = new Map<string, { section: Section; path: string }>();

  /** The blocks of Markdown for one heading, followed by those of any providers under it. */
  section(section: Section, schema: CrdSchema): string[] {
    const providers: [Section, CrdSchema][] = [];
    if (!this.#listed.has(shapeOf(schema)))
      this.#listed.set(shapeOf(schema), { section, path: section.path });
    const rows = this.#rows(section, '', schema, providers);
    const isProvider = section.heading !== section.path;
    const intro = [
      prose(schema.description ?? ''),
      ...(isProvider ? [`These fields go under ${code(section.path)}.`] : []),
      ...rulesOf(schema),
    ];
    return [
      `${isProvider ? '###' : '##'} ${section.heading}`,
      intro.join(' ').trim(),
      rows.length > 0 ? table(['Field', 'Type', 'Default', 'Description'], rows) : '',
      ...providers.flatMap(([each, provider]) => this.section(each, provider)),
    ].filter(Boolean);
  }

  #rows(
    section: Section,
    prefix: string,
    parent: CrdSchema,
    providers: [Section, CrdSchema][],
  ): string[][] {
    return Object.entries(parent.properties ?? {}).flatMap(([name, schema]) => {
      const field = prefix + name;
      const path = `${section.path}.${field}`;
      if (!schema.description) throw new Error(`${section.kind}: ${path} has no description.`);
      const row = (note = ''): string[] =>
        rowOf(field, schema, parent.required?.includes(name) ?? false, note);
      if (section.kind === 'ExternalBackend' && prefix === 'provider.') {
        providers.push([{ ...section, heading: name, path }, schema]);
        return [row(`See [${name}](#${name.toLowerCase()}).`)];
      }
      const { element, suffix } = elementOf(schema);
      if (Object.keys(element.properties ?? {}).length === 0) return [row()];
      const link = this.#linkTo(element, section);
      if (link) return [row(link)];
      this.#listed.set(shapeOf(element), { section, path: path + suffix });
      return [row(), ...this.#rows(section, `${field}${suffix}.`, element, providers)];
    });
  }

  #linkTo(schema: CrdSchema, from: Section): string | undefined {
    const first = this.#listed.get(shapeOf(schema));
    if (!first) return undefined;
    const { kind, file, heading } = first.section;
    const isHere = file === from.file;
    const link = `[${isHere ? '' : `${kind}'s `}${code(first.path)}](${isHere ? '' : file}#${heading.toLowerCase()})`;
    const names = Object.keys(schema.properties ?? {});
    return names.length > mostFieldsNamed
      ? `It has the same fields as ${link}.`
      : `It has ${names.map(code).join(', ')}, as in ${link}.`;
  }
}

const shapeOf = ({ properties, required }: CrdSchema): string =>
  JSON.stringify({ properties, required });

/** What a list or a map holds, at any depth, and how a path reaches it. */
function elementOf(schema: CrdSchema, suffix = ''): { element: CrdSchema; suffix: string } {
  if (schema.items) return elementOf(schema.items, `${suffix}[]`);
  if (schema.additionalProperties) return elementOf(schema.additionalProperties, `${suffix}.*`);
  return { element: schema, suffix };
}

function rowOf(field: string, schema: CrdSchema, isRequired: boolean, note: string): string[] {
  return [
    code(field),
    typeOf(schema) + (isRequired ? ', required' : ''),
    schema.default === undefined ? '' : code(JSON.stringify(schema.default)),
    [prose(schema.description ?? ''), ...constraintsOf(schema), note].join(' ').trim(),
  ];
}
