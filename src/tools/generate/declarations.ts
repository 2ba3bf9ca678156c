import type { Resource } from '../../shared/kube/kind.ts';
import { Names } from './names.ts';
import type { Schema } from './schema.ts';
import { docComment, pascalCase, propertyName, quoted, sortedBy } from './source-text.ts';

export interface KindSchema extends Resource {
  schema: Schema;
}

export interface NamedKind extends KindSchema {
  /** The identifier that it should have. */
  name: string;
}

const lineWidth = 100;

/** Turns schemas into the declarations of one module. Each object type is named after its path. */
export class Declarations {
  /** Each parent is ahead of the types of its fields. */
  readonly list: string[] = [];
  readonly #names = new Names();
  readonly #referred: (schema: Schema) => string | undefined;

  /** `referred` gives the type of a schema that stands for one declared elsewhere. */
  constructor(referred: (schema: Schema) => string | undefined = () => undefined) {
    this.#referred = referred;
  }

  addKinds(kinds: readonly NamedKind[]): void {
    // Claimed first, so that no nested type takes a kind's name.
    const claimed = kinds.map((kind) => ({ ...kind, name: this.#names.claim(kind.name) }));
    for (const kind of claimed) this.#addKind(kind);
  }

  /** Declares an object type, and returns its name. */
  addObject(wanted: string, schema: Schema): string {
    const name = this.#names.claim(wanted);
    const place = this.list.push('') - 1;
    const head = schema['x-kubernetes-embedded-resource']
      ? ['apiVersion: string;', 'kind: string;', 'metadata?: Partial<ObjectMeta>;']
      : [];
    const members = this.#members(name, schema, head);
    const line = `export type ${name} = { ${members.join(' ').slice(0, -1)} };`;
    const fits = line.length <= lineWidth && !line.includes('/**');
    this.list[place] = fits ? line : `export type ${name} = ${block(members)};`;
    return name;
  }

  #addKind({ name, apiVersion, kind, plural, namespaced, schema }: NamedKind): void {
    const place = this.list.push('') - 1;
    const identity = [`apiVersion: ${quoted(apiVersion)}`, `kind: ${quoted(kind)}`];
    const head = [...identity, 'metadata: ObjectMeta'].map((member) => `${member};`);
    const resource = [
      ...identity,
      `plural: ${quoted(plural)}`,
      `namespaced: ${String(namespaced)}`,
    ];
    const argument = block(resource.map((field) => `${field},`));
    this.list[place] = [
      ...docComment(schema.description),
      `export interface ${name} ${block(this.#members(name, schema, head))}`,
      `export const ${name} = /* @__PURE__ */ existingKind<${name}>(${argument});`,
    ].join('\n');
  }

  /** A `head` stands in for whatever the schema says of apiVersion, kind and metadata. */
  #members(owner: string, schema: Schema, head: readonly string[]): string[] {
    const replaced = head.length > 0 ? ['apiVersion', 'kind', 'metadata'] : [];
    const required = new Set(schema.required);
    const members = sortedBy(schema.properties ?? [], ([name]) => name)
      .filter(([name]) => !replaced.includes(name))
      .flatMap(([name, field]) => {
        const mark = required.has(name) && field.default === undefined ? '' : '?';
        const type = this.#alternatives(owner + (pascalCase(name) || 'Field'), field).join(' | ');
        return [...docComment(field.description), `${propertyName(name)}${mark}: ${type};`];
      });
    return [...head, ...members, ...(isOpen(schema) ? ['[key: string]: unknown;'] : [])];
  }

  #alternatives(name: string, schema: Schema): string[] {
    const types = literalsOf(schema) ?? this.#typesOf(name, schema);
    return schema.nullable && !types.includes('unknown') ? [...types, 'null'] : types;
  }

  #typesOf(name: string, schema: Schema): string[] {
    const referred = this.#referred(schema);
    if (referred !== undefined) return referred.split(' | ');
    if (schema['x-kubernetes-int-or-string']) return ['number', 'string'];
    switch (schema.type) {
      case 'boolean':
      case 'number':
      case 'string':
        return [schema.type];
      case 'integer':
        return ['number'];
      case 'array': {
        const items = this.#alternatives(`${name}Item`, schema.items ?? {});
        return [items.length > 1 ? `(${items.join(' | ')})[]` : `${items.join()}[]`];
      }
      case 'object':
        return [this.#objectType(name, schema)];
      case undefined:
        return ['unknown'];
    }
  }

  #objectType(name: string, schema: Schema): string {
    if (schema.properties?.size || schema['x-kubernetes-embedded-resource']) {
      return this.addObject(name, schema);
    }
    // Not `Record`, which is also the name of a kind. The server drops what a closed object is given.
    const values = schema.additionalProperties
      ? this.#alternatives(`${name}Value`, schema.additionalProperties)
      : [isOpen(schema) ? 'unknown' : 'never'];
    return `{ [key: string]: ${values.join(' | ')} }`;
  }
}

function isOpen(schema: Schema): boolean {
  return Boolean(schema['x-kubernetes-preserve-unknown-fields'] || schema.additionalProperties);
}

/** The members of an enum, if each has a literal type. */
function literalsOf(schema: Schema): string[] | undefined {
  const values = [...new Set(schema.enum)].filter((value) => value !== null);
  const literals = values.flatMap((value) => {
    if (typeof value === 'string') return quoted(value);
    return typeof value === 'boolean' || Number.isFinite(value) ? JSON.stringify(value) : [];
  });
  return literals.length > 0 && literals.length === values.length ? literals : undefined;
}

function block(lines: readonly string[]): string {
  return ['{', ...lines.map((line) => `  ${line}`), '}'].join('\n');
}
