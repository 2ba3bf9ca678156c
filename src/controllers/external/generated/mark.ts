// An object says that it has generated values, so that it does not look new once it is restored.
import type { Kind, KubeObject } from '../../../shared/index.ts';
import type { SyncObject } from '../kinds/sync.ts';
import { companionName } from './companion.ts';

/** Names the companion. On an object of a cluster kind, it lists the namespaces that have one. */
export const generatedAnnotation = 'outrigger.dev/generated';

/** A copy that was given another name has made nothing. */
export const isMarked = (object: Pick<KubeObject, 'kind' | 'metadata'>): boolean =>
  object.metadata.annotations?.[generatedAnnotation] === companionName(object);

/** Whether the target, if it was not lost, holds generated values. */
export function hasGenerated(object: SyncObject): boolean {
  const { generatedValues, generatedTime } = object.status ?? {};
  return generatedValues === undefined
    ? isMarked(object) || generatedTime !== undefined
    : generatedValues > 0;
}

export const expectsCompanion = (object: SyncObject): boolean =>
  isMarked(object) || hasGenerated(object);

/** A kind, for a controller that patches nothing of it but metadata. */
export const metadataOf = (kind: Kind): Kind => kind;

/** The patch that marks an object. */
export function markOf(
  { apiVersion, kind, metadata: { name } }: KubeObject,
  value: string,
): KubeObject {
  return { apiVersion, kind, metadata: { name, annotations: { [generatedAnnotation]: value } } };
}
