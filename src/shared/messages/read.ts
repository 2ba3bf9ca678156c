import { toDotPath } from 'zod/v4/core';
import { jsonOf } from '../util/json.ts';
import { ClusterMessage } from './cluster-message.ts';

/** About twice what the longest valid message needs, which leaves room for a later release's fields. */
export const maxMessageBytes = 64 * 1024;

/** A fault never quotes the body, which may hold anything. */
export type Read = { message: ClusterMessage; fault?: never } | { message?: never; fault: string };

export function readClusterMessage(body: string): Read {
  if (Buffer.byteLength(body) > maxMessageBytes) {
    return { fault: `It is longer than ${maxMessageBytes} bytes.` };
  }
  const json = jsonOf(body);
  if (json === undefined) return { fault: 'It is not JSON.' };
  const { data, error } = ClusterMessage.safeParse(json);
  if (data) return { message: data };
  const field = toDotPath(error.issues[0]?.path ?? []);
  if (field === '') return { fault: 'It is not a JSON object.' };
  return field === 'v' || field === 'type'
    ? { fault: `Its field ${field} is unknown to this release. Is the watcher of a later one?` }
    : { fault: `Its field ${field} is invalid.` };
}
