// Deletes a child and makes it anew, when a field has to change that cannot be changed.
import * as z from 'zod';
import type { KubeClient } from '../kube/client.ts';
import { isDeletedGracefully } from '../kube/deletion.ts';
import { hasStatus } from '../kube/errors.ts';
import { sameKind } from '../kube/kind.ts';
import { fieldOf, isRecord, objectText, type KubeObject, type Live } from '../kube/objects.ts';
import { derivedName, digest } from '../util/digest.ts';
import type { Intent } from './apply-object.ts';
import type { ChildSet, ListingIo, SetIo } from './child-set.ts';
import { ChildError } from './children.ts';
import { appliedKeys } from './field-sets.ts';
import { entryFor, entryId } from './inventory.ts';
import { claimed, optsOutOfPruning, ownerAnnotation } from './ownership.ts';

/**
 * The fields that an update was refused for, if the same object would be valid as a new one. Every
 * kind words such a refusal in its own way, so the server is asked instead. That also makes sure that
 * nothing is deleted for the sake of a replacement that would be refused too.
 */
export async function immutableFields(
  kube: KubeClient,
  { kind, desired, live }: Intent,
  refusal: unknown,
): Promise<string[] | undefined> {
  if (!live || !hasStatus(refusal, 422)) return undefined;
  const { fields } = refusal;
  if (fields.length === 0 || fields.includes('metadata.uid')) return undefined;
  try {
    await kube.create(kind, desired, { dryRun: true, strict: true });
  } catch (error) {
    if (hasStatus(error, 400) || hasStatus(error, 422)) return undefined;
    // The name is looked at last, after validation and admission.
    if (!hasStatus(error, 409)) throw error;
  }
  return fields;
}

type Replacement = Pick<Intent, 'kind' | 'desired'>;

/** On the backup. As its own labels and annotations, they would make other tools act on it. */
const metadataAnnotation = 'outrigger.dev/replaced-metadata';
const Texts = z.record(z.string(), z.string()).optional();
const OthersMetadata = z.object({
  labels: Texts,
  annotations: Texts,
  managedFields: z.array(z.looseObject({})),
});

/**
 * Deletes the child. What others have written in it is first put in a backup, which is listed in the
 * inventory, so that it outlasts a crash and is pruned afterwards. Returns that backup.
 */
export async function makeWay(
  set: ChildSet,
  { kind, desired, live, isAdopted }: Replacement & { live: Live; isAdopted: boolean },
  fields: string[],
  io: ListingIo,
): Promise<Live | undefined> {
  const { fieldManager } = set;
  const name = objectText(live);
  const { deletionTimestamp, finalizers = [] } = live.metadata;
  const terminating = new ChildError(
    'ChildTerminating',
    `Waiting for ${name} to be deleted, so that it can be created again.`,
  );
  if (isAdopted || !mayReplace(set, { kind, desired }, live)) {
    if (deletionTimestamp) throw terminating;
    throw new ChildError(
      'ImmutableField',
      `${name} cannot be changed at ${fields.join(', ')}. Undo the change, or delete the ${kind.kind} so that it is created again.`,
    );
  }

  const backup = await backUp(set, { kind, desired }, live, io);
  // Nobody else would remove the finalizers that the controller itself has set.
  const ours = appliedKeys(live, fieldManager, 'metadata', 'finalizers');
  const theirs = finalizers.filter((each) => !ours.includes(JSON.stringify(each)));
  const changes = { metadata: { finalizers: theirs } };
  const freed =
    theirs.length < finalizers.length
      ? await io.kube.patch(kind, live.metadata, changes, { fieldManager })
      : live;
  if (!deletionTimestamp) await io.kube.delete(kind, freed.metadata);
  const lingers =
    theirs.length > 0 || (isDeletedGracefully(kind) && !!(await io.kube.get(kind, live.metadata)));
  if (!deletionTimestamp || !lingers) await io.changed({ action: 'Deleted', kind, object: live });
  if (lingers) throw terminating;
  return backup;
}

function mayReplace(
  { policy, fieldManager }: ChildSet,
  { kind, desired }: Replacement,
  live: Live,
): boolean {
  const isFrozenByHand =
    fieldOf(live, 'immutable') === true && !appliedKeys(live, fieldManager).includes('immutable');
  const isPrecious = isFrozenByHand || [desired, live].some(optsOutOfPruning);
  return !isPrecious && (policy.recreate ?? []).some((allowed) => sameKind(allowed, kind));
}

async function backUp(
  set: ChildSet,
  { kind, desired }: Replacement,
  live: Live,
  io: ListingIo,
): Promise<Live | undefined> {
  if (!kind.dataFields) return undefined;
  const { fieldManager } = set;
  const othersAt = (...path: string[]): Record<string, unknown> => {
    const map = path.reduce<unknown>(fieldOf, live);
    const ours = new Set(appliedKeys(live, fieldManager, ...path));
    return Object.fromEntries(
      Object.entries(isRecord(map) ? map : {}).filter(([key]) => !ours.has(key)),
    );
  };
  const data = kind.dataFields.map((field) => [field, othersAt(field)] as const);
  const [labels, annotations] = [
    othersAt('metadata', 'labels'),
    othersAt('metadata', 'annotations'),
  ];
  const maps = [labels, annotations, ...data.map(([, keys]) => keys)];
  const empty = backupOf(desired);
  const old = await io.read(kind, empty.metadata);
  if (!old && maps.every((map) => Object.keys(map).length === 0)) return undefined;

  const managedFields = live.metadata.managedFields?.filter(
    ({ manager }) => manager !== fieldManager,
  );
  const note = { [metadataAnnotation]: JSON.stringify({ labels, annotations, managedFields }) };
  const metadata = {
    ...empty.metadata,
    annotations: note,
    resourceVersion: old?.metadata.resourceVersion,
  };
  const backup = claimed(set.owner, { ...empty, ...Object.fromEntries(data), metadata }, false);
  await io.list(entryFor(set.cluster, backup, false));
  const object = await io.kube.apply(kind, backup, { fieldManager });
  await io.changed({ action: old ? 'Updated' : 'Created', kind, object });
  return object;
}

function backupOf({ apiVersion, kind, metadata: { namespace, name } }: KubeObject): KubeObject {
  return {
    apiVersion,
    kind,
    metadata: { namespace, name: derivedName(name, 'backup', digest(name)) },
  };
}

/** The backup that an earlier attempt has left of a child which is now missing. */
export async function earlierBackup(
  set: ChildSet,
  { kind, desired }: Replacement,
  io: SetIo,
): Promise<Live | undefined> {
  if (!kind.dataFields) return undefined;
  const entry = entryFor(set.cluster, backupOf(desired), false);
  const isListed = set.inventory.some((each) => entryId(each) === entryId(entry));
  return isListed ? io.read(kind, entry) : undefined;
}

/**
 * Creates the child with all of its keys at once, as it may be immutable, and gives the other writers
 * their fields back. An apply has to follow, which adds the controller's own metadata.
 */
export async function restore(
  set: ChildSet,
  { kind, desired }: Replacement,
  backup: Live,
  io: SetIo,
): Promise<Live> {
  const stored: unknown = JSON.parse(backup.metadata.annotations?.[metadataAnnotation] ?? '');
  const { labels, annotations, managedFields } = OthersMetadata.parse(stored);
  const fields = kind.dataFields ?? [];
  const entriesOf = (object: KubeObject, field: string): [string, unknown][] =>
    Object.entries(fieldOf(object, field) ?? {});
  const ours = new Set(fields.flatMap((field) => entriesOf(desired, field)).map(([key]) => key));
  const data = fields.map((field) => {
    const theirs = entriesOf(backup, field).filter(([key]) => !ours.has(key));
    return [field, Object.fromEntries([...theirs, ...entriesOf(desired, field)])] as const;
  });
  const { namespace, name } = desired.metadata;
  const owner = { [ownerAnnotation]: desired.metadata.annotations?.[ownerAnnotation] ?? '' };
  const metadata = { namespace, name, labels, annotations: { ...annotations, ...owner } };
  const options = { fieldManager: 'outrigger-restore' };
  const created = await io.kube.create(
    kind,
    { ...desired, ...Object.fromEntries(data), metadata },
    options,
  );
  await io.changed({ action: 'Created', kind, object: created });
  if (managedFields.length === 0) return created;
  return io.kube.patch(kind, created.metadata, { metadata: { managedFields } }, options);
}
