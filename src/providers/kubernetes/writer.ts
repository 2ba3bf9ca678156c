import * as z from 'zod';
import { Texts } from '../../shared/util/schemas.ts';
import type { Client } from '../bearer.ts';
import { jsonBytes, jsonIn } from '../dialect.ts';
import { invalidRef } from '../faults.ts';
import type { Call } from '../server.ts';
import {
  changedTags,
  lostRace,
  settingsIn,
  type Destination,
  type SourceMetadata,
} from '../writer.ts';
import { content, isFromApiServer, Secret, versionOf } from './answers.ts';

const shape = {
  labels: Texts,
  annotations: Texts,
  sourceMergePolicy: z.enum(['Merge', 'Replace']),
  targetMergePolicy: z.enum(['Merge', 'Ignore']),
};

interface Place {
  client: Client;
  /** The path of the namespace's Secrets. */
  secrets: string;
  name: string;
  location: string;
}

/** Each write names the version that was read, which makes a compare-and-set. */
export function secretDestination(
  { client, secrets, name, location }: Place,
  given: unknown,
  source: SourceMetadata,
): Destination {
  const settings = settingsIn(given, 'Kubernetes', shape);
  const wanted = (map: 'labels' | 'annotations'): Record<string, string> =>
    settings.targetMergePolicy === 'Ignore'
      ? {}
      : { ...(settings.sourceMergePolicy !== 'Replace' && source[map]), ...settings[map] };
  const [action, path] = [`write ${location}`, `${secrets}/${name}`];
  return {
    location,
    format: 'data',
    tags: wanted('annotations'),
    labels: wanted('labels'),
    async inspect(signal) {
      async function send<T>(verb: string, call: Partial<Call>, schema: z.ZodType<T>): Promise<T> {
        const answer = await client.call({ action, path, ...call }, signal);
        if (answer.status === 409) throw lostRace(location);
        if (answer.status === 422)
          throw invalidRef(
            `Cannot ${action} (HTTP 422). It is immutable, or a key, a label or its type is not valid.`,
          );
        const status = answer.status === 201 ? 200 : answer.status;
        return content(action, verb, { ...answer, status }, schema);
      }
      const answer = await client.call({ action, path }, signal);
      const isAbsent = answer.status === 404 && isFromApiServer(answer);
      const live = isAbsent ? undefined : content(action, 'get', answer, Secret);
      const { uid, resourceVersion, annotations: tags = {}, labels } = live?.metadata ?? {};
      return {
        state: live ? 'present' : 'absent',
        value: live && jsonBytes(live.data),
        version: live && versionOf(live),
        tags,
        labels,
        async write({ value, ...changes }) {
          const data = value ? Texts.parse(jsonIn(value)) : (live?.data ?? {});
          const metadata = {
            name,
            annotations: changedTags(tags, changes.tags),
            labels: changedTags(labels, changes.labels),
          };
          if (!live) {
            const body = { metadata, data, type: source.type };
            return { version: versionOf(await send('create', { path: secrets, body }, Secret)) };
          }
          const whole = z.looseObject({ metadata: z.looseObject({}) }).parse(jsonIn(answer.body));
          const body = { ...whole, metadata: { ...whole.metadata, ...metadata }, data };
          return { version: versionOf(await send('update', { method: 'PUT', body }, Secret)) };
        },
        async remove() {
          const body = { preconditions: { uid, resourceVersion } };
          // Node frames the body of a DELETE only if it is told the length.
          const headers = { 'content-length': String(JSON.stringify(body).length) };
          await send('delete', { method: 'DELETE', body, headers }, z.object({}));
        },
      };
    },
  };
}
