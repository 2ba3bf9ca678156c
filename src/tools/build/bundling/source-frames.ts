// Part of every bundle: makes stack traces name the source. `--enable-source-maps` would read the
// map at every cold start, and this reads it when the first stack is asked for.
import { readFileSync } from 'node:fs';
import { SourceMap, type SourceMapPayload } from 'node:module';

// This code lies in `index.mjs` or in one of the chunks beside it.
const folder = import.meta.url.replace(/(chunks\/chunk-\d+\.mjs|[^/]*)$/, '');
const maps = new Map<string, SourceMap | undefined>();

function readMap(file: string): SourceMap | undefined {
  try {
    const text = readFileSync(new URL(`${file}.map`), 'utf8');
    return new SourceMap(JSON.parse(text) as SourceMapPayload);
  } catch {
    // The error whose stack this is matters more than a missing map.
    return undefined;
  }
}

/** Without the function's name, which is minified. */
function inSource(site: NodeJS.CallSite): NodeJS.CallSite | string {
  const file = site.getFileName();
  if (!file?.startsWith(folder)) return site;
  const map = maps.get(file) ?? readMap(file);
  maps.set(file, map);
  const entry = map?.findEntry((site.getLineNumber() ?? 1) - 1, (site.getColumnNumber() ?? 1) - 1);
  if (!entry || !('originalSource' in entry)) return site;
  return `${entry.originalSource}:${entry.originalLine + 1}:${entry.originalColumn + 1}`;
}

// Node's own formatter writes the heading, and turns each frame into text.
const format = Error.prepareStackTrace.bind(Error) as (error: Error, frames: unknown[]) => string;
Error.prepareStackTrace = (error, sites) => format(error, sites.map(inSource));
