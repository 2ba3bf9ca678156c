// Tells an object in a Helm template by its lines alone, so that one which cannot be parsed is still named and counted.
import { esoGroup } from '../../../../controllers/external/eso/kinds.ts';
import type { Manifest } from '../../../convert/manifest-text.ts';
import { isOfLastOperator, ourKindOf } from '../../manifests.ts';
import { unmasked } from './actions.ts';

/** An action may write the `apiVersion`. */
export const esoKind =
  /^["']?kind["']?: *["']?(Cluster)?(ExternalSecret|SecretStore|PushSecret)\b/m;

interface Line {
  offset: number;
  column: number;
  value: string;
}

function linesOf(source: string, key: string): Line[] {
  const pattern = new RegExp(`^([ -]*)["']?${key}["']?: *["']?([^\\s"']*)`, 'gm');
  return Array.from(source.matchAll(pattern), ({ 1: indent = '', 2: value = '', index }) => ({
    offset: index,
    column: indent.length,
    value: unmasked(value),
  }));
}

const topValueOf = (source: string, key: string): string =>
  linesOf(source, key).find(({ column }) => column === 0)?.value ?? '';

const nameAfter = (source: string, offset: number): string =>
  linesOf(source, 'name').find((line) => line.column > 0 && line.offset >= offset)?.value ?? '';

/** The first object of a masked document, if it is the last operator's or ours. */
export function guessedObject(source: string): Manifest | undefined {
  const type = { apiVersion: topValueOf(source, 'apiVersion'), kind: topValueOf(source, 'kind') };
  const metadata = { name: nameAfter(source, 0) };
  if (isOfLastOperator(type) || ourKindOf(type)) return { ...type, metadata };
  const mayBeTheirs = esoKind.test(source) && /^$|\{\{/.test(type.apiVersion);
  return mayBeTheirs ? { ...type, apiVersion: `${esoGroup}/v1`, metadata } : undefined;
}

/** One of the last operator's that follows another object in its document, as after an `else`, or is in a List. */
export function laterObject(source: string): { object: Manifest; offset: number } | undefined {
  const isList = topValueOf(source, 'kind').endsWith('List');
  const versions = linesOf(source, 'apiVersion').filter(({ column }) => isList || column === 0);
  const kinds = linesOf(source, 'kind');
  return versions.flatMap(({ offset, column, value: apiVersion }, index) => {
    const beside = kinds.filter((line) => line.column === column);
    const kind = (beside.find((line) => line.offset > offset) ?? beside.at(-1))?.value ?? '';
    const object = { apiVersion, kind, metadata: { name: nameAfter(source, offset) } };
    const isLater = column > 0 || (index > 0 && beside.length > 1);
    return isLater && isOfLastOperator(object) ? { object, offset } : [];
  })[0];
}
