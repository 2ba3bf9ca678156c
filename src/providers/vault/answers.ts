// What the KV engine answers.
import { findNodeAtLocation, parseTree } from 'jsonc-parser';
import * as z from 'zod';
import { missing } from '../../shared/unstable.ts';
import { unavailable } from '../faults.ts';
import { contentOf, type Answer } from '../server.ts';
import { refusal } from './api.ts';

const Fields = z.looseObject({});
const Created = z.object({ created_time: z.string() });
export const V1Secret = z.object({ data: Fields });
const Version = Created.extend({ version: z.int() });
export const V2Secret = z.object({ data: z.object({ data: Fields, metadata: Version }) });
/** A version that is deleted or destroyed still tells when it was made. */
export const V2Deleted = z.object({ data: z.object({ data: z.null(), metadata: Version }) });
export const Metadata = z.object({
  data: Created.extend({
    current_version: z.int(),
    delete_version_after: z.string().optional(),
    custom_metadata: z.record(z.string(), z.string()).nullish(),
    versions: z.record(
      z.string(),
      Created.extend({ deletion_time: z.string(), destroyed: z.boolean() }),
    ),
  }),
});
export type Metadata = z.infer<typeof Metadata>['data'];
export const Keys = z.object({ data: z.object({ keys: z.array(z.string()) }) });
/** A missing mount gives 404 as well, but with an error or a warning. */
const NotFound = z.union([z.strictObject({ errors: z.tuple([]) }), V2Deleted]);

export function content<T>(action: string, answer: Answer, schema: z.ZodType<T>): T | undefined {
  if (answer.status === 404 && contentOf(answer, NotFound)) return undefined;
  if (answer.status === 404 && answer.body.includes('versioned K/V'))
    throw unavailable(
      action,
      'HTTP 404: the engine is KV v2',
      "Set the backend's version to v2, and its path to the mount alone.",
    );
  if (answer.status === 404) {
    throw unavailable(
      action,
      'HTTP 404: no such engine',
      "Check the backend's path, version and namespace.",
    );
  }
  const found = answer.status === 200 ? contentOf(answer, schema) : undefined;
  if (found === undefined) throw refusal(action, answer);
  return found;
}

/** As Vault wrote it, so that numbers keep their digits. */
export function textAt({ body }: Answer, path: string[]): Uint8Array {
  const text = body.toString();
  const tree = parseTree(text);
  const { offset = 0, length = 0 } = (tree && findNodeAtLocation(tree, path)) ?? {};
  return Buffer.from(text.slice(offset, offset + length));
}

/** Numbers start again at 1 when a secret is re-created, so the date goes with them. */
export function versionOf(number: number, { created_time }: z.infer<typeof Created>): string {
  return `${number}@${created_time}`;
}

/** Version 0 is the current one. A deletion may be set for the future. */
export function versionIn(metadata: Metadata, asked: number, now: number): string {
  const number = asked || metadata.current_version;
  const state = metadata.versions[number];
  const isGone = !state || state.destroyed || Date.parse(state.deletion_time) <= now;
  return isGone ? missing : versionOf(number, state);
}
