import { setImmediate } from 'node:timers/promises';
import { TerminalError } from '../../../shared/index.ts';
import { bytesOf, writtenOf, type Json } from '../../../property/json.ts';
import type { Merge, Rewrite } from '../kinds/entries.ts';
import { patternAt } from '../patterns.ts';
import type { Templates } from '../templates.ts';
import { quoted, textOf } from '../text.ts';
import { renamed, type Data } from './keys.ts';
import { fieldsIn } from './selection.ts';

/** Between two steps. Without a limit, each could multiply it. */
const longestName = 1024;

export interface RewriteTools {
  templates: Templates;
  signal: AbortSignal;
  warn: (warning: string) => void;
}

export async function rewritten(
  data: Data,
  { regexp, transform, merge }: Rewrite,
  where: string,
  { templates, signal, warn }: RewriteTools,
): Promise<Data> {
  if (merge) return merged(data, merge, where, warn);
  const pattern = regexp && (await patternAt(`${where}.regexp.source`, regexp.source));
  const rewrite = async (name: string): Promise<string> => {
    if (pattern) return pattern.replaceAll(name, regexp.target);
    if (!transform) return name;
    const values = new Map([['value', Buffer.from(name)]]);
    return textOf(await templates.render(`${where}.transform`, transform.template, values));
  };
  const limited = (name: string): string => {
    if (name.length <= longestName) return name;
    const message = `${where}: ${quoted(name)} is longer than ${longestName} characters.`;
    throw new TerminalError('InvalidKey', message);
  };
  const rename = async (name: string): Promise<string> => {
    // A slow pattern must not keep the deadline from being noticed.
    await setImmediate(undefined, { signal });
    return limited(await rewrite(limited(name)));
  };
  return renamed(data, rename, where);
}

function merged(data: Data, merge: Merge, where: string, warn: RewriteTools['warn']): Data {
  const fields = new Map<string, Json>();
  for (const [name, bytes] of inMergeOrder(data, merge, where)) {
    for (const [field, value] of fieldsIn(bytes, `${where}: ${quoted(name)}`, warn)) {
      if (fields.has(field) && merge.conflictPolicy === 'Error') {
        throw new TerminalError(
          'KeyCollision',
          `${where}: ${quoted(name)} and an earlier value both have the field ${quoted(field)}. ` +
            'Remove one, or set conflictPolicy to Ignore.',
        );
      }
      if (fields.has(field))
        warn(
          `${where}: the field ${quoted(field)} of ${quoted(name)} replaces an earlier value's.`,
        );
      fields.set(field, value);
    }
  }
  if (merge.strategy === 'Extract') {
    return new Map([...fields].map(([field, value]) => [field, bytesOf(value)]));
  }
  const members = [...fields]
    .sort(byName)
    .map(([field, value]) => `${JSON.stringify(field)}:${writtenOf(value)}`);
  const { into = '' } = merge;
  if (data.has(into)) warn(`${where}: the result replaces the key ${quoted(into)}.`);
  return new Map(data).set(into, Buffer.from(`{${members.join(',')}}`));
}

function inMergeOrder(data: Data, merge: Merge, where: string): [string, Uint8Array][] {
  const priority = new Set(merge.priority);
  const last = [...priority].flatMap((name): [string, Uint8Array][] => {
    const bytes = data.get(name);
    if (bytes) return [[name, bytes]];
    if (merge.priorityPolicy === 'IgnoreNotFound') return [];
    throw new TerminalError(
      'KeyNotFound',
      `${where}: there is no key ${quoted(name)} to give priority to. Correct it, or set priorityPolicy to IgnoreNotFound.`,
    );
  });
  return [...[...data].filter(([name]) => !priority.has(name)).sort(byName), ...last];
}

const byName = ([a]: [string, unknown], [b]: [string, unknown]): number => (a < b ? -1 : 1);
