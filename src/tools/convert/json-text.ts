import { createScanner } from 'jsonc-parser';
import type { Document } from 'yaml';
import { jsonOf } from '../../shared/util/json.ts';
import { aliasLimit } from '../generate/yaml/documents.ts';
import { withEscapes } from '../generate/yaml/scalars.ts';
import type { Section } from '../generate/yaml/syntax.ts';

const { rawJSON } = JSON as unknown as { rawJSON: (digits: string) => unknown };

export function asJson(tree: Document): string {
  const withDigits = (_: string, value: unknown): unknown =>
    typeof value === 'bigint' ? rawJSON(String(value)) : value;
  return `${JSON.stringify(tree.toJS(aliasLimit), withDigits, 2)}\n`;
}

/** kubectl's YAML lacks some of JSON's escapes, such as `\/`, and its tabs. */
export function jsonAsYaml(json: string): string {
  const withDigits = (_: string, value: unknown, context?: { source?: string }): unknown =>
    typeof value === 'number' && context?.source ? rawJSON(context.source) : value;
  return `${withEscapes(JSON.stringify(JSON.parse(json, withDigits), null, 2))}\n`;
}

/** JSON values one after another, as jq prints them. Undefined if the text is anything else. */
export function jsonSectionsOf(text: string): Section[] | undefined {
  if (!/^\s*[{[]/.test(text)) return undefined;
  const sections: Section[] = [];
  const scanner = createScanner(text, true);
  let [depth, start, firstLine] = [0, 0, 0];
  for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
    const offset = scanner.getTokenOffset();
    if (depth === 0) [start, firstLine] = [offset, scanner.getTokenStartLine() + 1];
    depth +=
      Number('{['.includes(text.charAt(offset))) - Number('}]'.includes(text.charAt(offset)));
    if (depth !== 0) continue;
    const source = text.slice(start, scanner.getPosition());
    if (typeof jsonOf(source) !== 'object') return undefined;
    sections.push({ marker: '', source, firstLine });
  }
  return depth === 0 ? sections : undefined;
}
