// CloudWatch Logs, as far as the command line uses it: a log group is a component's file.
import { createReadStream, existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import * as z from 'zod';
import { jsonOf } from '../../shared/util/json.ts';
import { fieldOf } from '../../shared/kube/objects.ts';
import type { Workspace } from '../workspace.ts';

/** Of the patterns, only terms in quotes, all of which must occur. */
const Filter = z.object({
  logGroupName: z.string().regex(/^[\w-]+$/),
  filterPattern: z
    .string()
    .regex(/^("[^"\\]+" ?)*$/)
    .default(''),
  startTime: z.number().default(0),
  nextToken: z.coerce.number().default(0),
});

const pageSize = 1000;

export async function filterLogEvents(
  workspace: Workspace,
  request: string,
): Promise<{ status: number; json: object }> {
  const { data: filter } = Filter.safeParse(jsonOf(request));
  if (!filter) return { status: 400, json: { __type: 'InvalidParameterException' } };
  const file = workspace.logOf(filter.logGroupName);
  if (!existsSync(file)) return { status: 400, json: { __type: 'ResourceNotFoundException' } };

  const terms = Array.from(filter.filterPattern.matchAll(/"([^"]+)"/g), ([, term = '']) => term);
  const events = [];
  let line = 0;
  for await (const message of createInterface(createReadStream(file))) {
    if (line++ < filter.nextToken || !terms.every((term) => message.includes(term))) continue;
    const timestamp = Date.parse(String(fieldOf(jsonOf(message), 'timestamp')));
    if (timestamp >= filter.startTime) events.push({ eventId: String(line), timestamp, message });
  }
  const page = events.slice(0, pageSize);
  const nextToken = events.length > pageSize ? page.at(-1)?.eventId : undefined;
  return { status: 200, json: { events: page, nextToken } };
}
