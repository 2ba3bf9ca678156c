/** An object as a backup has it: with no uid, owners or status, and by default no field managers. */
export function backupOf({ metadata, ...object }, { withManagers = false } = {}) {
  const { name, labels, annotations, managedFields } = metadata;
  const kept = {
    name,
    labels,
    annotations,
    managedFields: withManagers ? managedFields : undefined,
  };
  return { ...object, metadata: kept, status: undefined };
}

/** As a backup tool does, it passes over what exists. */
export async function restore(ns, object) {
  const { name, managedFields } = object.metadata;
  const created = await ns.call('POST', ns.path(object.kind), object).catch((error) => {
    if (!error.message.startsWith('409')) throw error;
  });
  if (created && managedFields) await ns.edit(object.kind, name, { metadata: { managedFields } });
}
