import { TerminalError, type Kind, type Live, type ObjectOf } from '../../../shared/index.ts';

/** One of ESO's objects as if it were of our kind. It keeps its metadata, and has no status. */
export async function asOurs<K extends Kind>(kind: K, theirs: Live): Promise<Live<ObjectOf<K>>> {
  // It brings an interpreter of CEL, for which no other reconcile is to wait.
  const { pathText, translate } = await import('../eso/translate.ts');
  const { spec, faults = [] } = translate(theirs) ?? {};
  if (faults.length === 0) return kind.parse({ ...theirs, spec, status: undefined });
  const texts = faults.map(({ path, message }) => `${pathText(path)}: ${message}.`);
  throw new TerminalError(
    'InvalidSpec',
    `${theirs.kind} ${theirs.metadata.name}: ${texts.join(' ')}`,
  );
}
