// The chart's values. Their words are the comments in values.yaml or, for one that has no default, the schema's.
import { readFileSync } from 'node:fs';
import { isMap, isNode, isScalar, parseDocument, type YAMLMap } from 'yaml';
import { inPackage } from '../../src/tools/build/paths.ts';
import { code } from './markdown.ts';
import type { Setting } from './setting-table.ts';

interface Schema {
  $ref?: string;
  allOf?: Schema[];
  type?: string;
  enum?: string[];
  description?: string;
  properties?: Record<string, Schema>;
  definitions?: Record<string, Schema>;
}

export interface ChartValue extends Setting {
  /** The values under it, if the schema names them. */
  members: ChartValue[];
}

export function chartValues(): ChartValue[] {
  const read = (file: string): string => readFileSync(inPackage(`chart/${file}`), 'utf8');
  const root = JSON.parse(read('values.schema.json')) as Schema;
  const { contents } = parseDocument(read('values.yaml'));
  if (!isMap(contents)) throw new Error('chart/values.yaml is not a map.');

  function resolved(schema: Schema): Schema {
    const target = schema.allOf?.[0] ?? root.definitions?.[schema.$ref?.split('/').at(-1) ?? ''];
    return target ? { ...resolved(target), ...schema } : schema;
  }

  function valuesIn(map: YAMLMap, { properties = {} }: Schema, prefix: string): ChartValue[] {
    return map.items.map(({ key, value }, index) => {
      if (!isScalar(key) || !isNode(value)) throw new Error(`A value under ${prefix} is empty.`);
      const name = prefix + String(key.value);
      const schema = resolved(properties[String(key.value)] ?? {});
      const isGroup = isMap(value) && schema.properties !== undefined;
      return {
        name,
        type: schema.type ?? schema.enum?.map(code).join(', '),
        fallback: code(JSON.stringify(value)),
        // The parser gives the comment above a map's first key to the map.
        meaning: lastParagraphOf(key.commentBefore ?? (index === 0 ? map.commentBefore : '')),
        members: isGroup ? allIn(value, schema, `${name}.`) : [],
      };
    });
  }

  function allIn(map: YAMLMap, schema: Schema, prefix: string): ChartValue[] {
    // The two Pods share one definition, whose fields are described under `watcher`.
    const own = schema.allOf ? {} : schema.properties;
    const unset = Object.entries(own ?? {})
      .filter(([name]) => !map.has(name))
      .map(([name, each]) => ({
        name: prefix + name,
        type: resolved(each).type,
        meaning: each.description ?? '',
        members: [],
      }));
    return [...valuesIn(map, schema, prefix), ...unset];
  }

  return allIn(contents, root, '');
}

/** An earlier paragraph is about the whole file. */
const lastParagraphOf = (comment: string | null | undefined): string =>
  comment?.split('\n\n').at(-1)?.replace(/\s+/g, ' ').trim() ?? '';
