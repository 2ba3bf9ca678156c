import type { Document } from 'yaml';
import type { YamlDocument } from '../generate/yaml/documents.ts';
import { edited } from './edit-tree.ts';
import { ManifestText, type Converted } from './manifest-text.ts';
import { Converter, type Findings } from './objects.ts';

const unrendered =
  'this is a Helm template. Render it first: helm template CHART | outrigger convert -';

/** A file with its legacy objects converted. A document that has none stays exactly as it is. */
export function convertText(file: string, given: string, findings: Findings): Converted[] {
  return new ManifestText(file, given, unrendered).rewritten(
    (document) => convertDocument(document, findings),
    ({ marker, source }) => marker + source.replace(/(?<![^\n])(?=[^#\n])/g, '# '),
  );
}

/** Undefined if there is nothing to convert, and empty if it has no successor. */
function convertDocument(document: YamlDocument, findings: Findings): Document[] | undefined {
  const before = document.value();
  const after = new Converter(document, findings).convert(before);
  if (after === before) return undefined;
  return after === undefined ? [] : [edited(document.tree, before, after)];
}
