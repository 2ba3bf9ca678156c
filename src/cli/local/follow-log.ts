import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import { ownFrames } from '../../tools/build/bundling/project.ts';
import { jsonOf } from '../../shared/util/json.ts';
import { fieldsText } from '../log-fields.ts';

const Entry = z.looseObject({
  level: z.string(),
  message: z.string(),
  cluster: z.string().optional(),
  controller: z.string().optional(),
  object: z.string().optional(),
  stack: z.array(z.string()).optional(),
});

/** Prints what the `reconcile` function logs, until the signal aborts. */
export async function followLog(file: string, signal: AbortSignal): Promise<void> {
  await printLog(Readable.from(growing(file, signal)));
}

/** Prints a host's JSON lines for a person, until they end. */
export async function printLog(input: Readable): Promise<void> {
  for await (const line of createInterface(input)) {
    for (const text of shown(line)) console.log(printable(text));
  }
}

async function* growing(file: string, signal: AbortSignal): AsyncGenerator<Buffer> {
  let start = 0;
  while (!signal.aborted) {
    const added = createReadStream(file, { start });
    yield* added;
    start += added.bytesRead;
    await setTimeout(100);
  }
}

/** A line that is not the logger's is a metric, or else from the user's own `console`. */
function shown(line: string): string[] {
  const entry = Entry.safeParse(jsonOf(line)).data;
  if (!entry) return line.startsWith('{"_aws":') ? [] : [line];
  const { level, message, cluster, controller, object, stack = [], ...rest } = entry;
  const fields = fieldsText(rest);
  const own = ownFrames(stack);
  return [
    [level.padEnd(5), cluster, controller, object, message, ...fields].filter(Boolean).join(' '),
    ...(own.length > 0 ? own : stack).map((frame) => `        ${frame}`),
  ];
}

/** A message may quote an object's fields, which must not command the terminal. */
function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\t\n]/gu, '�');
}
