import type { Document } from 'yaml';
import { fieldOf } from '../../shared/kube/objects.ts';
import { overLimit, YamlDocument } from '../generate/yaml/documents.ts';
import { isBlank, sectionsOf, withLineFeeds, type Section } from '../generate/yaml/syntax.ts';
import { asJson, jsonAsYaml, jsonSectionsOf } from './json-text.ts';
import { asYaml } from './yaml-text.ts';

export interface Manifest extends Record<string, unknown> {
  apiVersion: string;
  kind: string;
}

export const isManifest = (value: unknown): value is Manifest =>
  typeof fieldOf(value, 'apiVersion') === 'string' && typeof fieldOf(value, 'kind') === 'string';

export const isList = (object: Manifest): boolean =>
  object.kind.endsWith('List') && Array.isArray(object.items);

export interface Converted {
  format: 'json' | 'yaml';
  /** Ends in a line break, unless it is empty. */
  text: string;
}

/** What takes a document's place. Nothing leaves its text exactly as it is. */
type Rewrite = (document: YamlDocument) => Document[] | undefined;

/** Of one file. An import can take 150 times as much memory. */
const limits = { megabytes: 10, documents: 100_000 };

/** A file of YAML or JSON, whose documents can be replaced one by one. */
export class ManifestText {
  readonly format: Converted['format'];
  readonly documents: YamlDocument[];
  readonly #parts: { section: Section; document: YamlDocument | undefined }[];

  /** `unrendered` is what to say of a Helm template. */
  constructor(file: string, given: string, unrendered: string) {
    if (Buffer.byteLength(given) > limits.megabytes * 1e6)
      throw overLimit(file, `${limits.megabytes} MB`);
    const text = withLineFeeds(given);
    const values = jsonSectionsOf(text);
    const sections = values ?? sectionsOf(text);
    this.format = values ? 'json' : 'yaml';
    this.#parts = sections.map((section) => ({
      section,
      document: isBlank(section.source) ? undefined : new YamlDocument(file, section, unrendered),
    }));
    this.documents = this.#parts.flatMap(({ document }) => document ?? []);
    if (this.documents.length > limits.documents) {
      throw overLimit(file, `${limits.documents.toLocaleString('en')} documents`);
    }
    for (const document of this.documents) document.refuseActions();
  }

  /** `omitted` gives what is left of a YAML document that nothing replaces, with its marker. */
  rewritten(rewrite: Rewrite, omitted: (section: Section) => string = () => ''): Converted[] {
    const { format } = this;
    if (format === 'json') {
      return this.#parts.flatMap(({ section, document }) => {
        const texts = (document && rewrite(document))?.map(asJson) ?? [ended(section.source)];
        return texts.map((text) => ({ format, text }));
      });
    }
    let isAfterOmitted = false;
    const texts = this.#parts.map(({ section: { source, ...section }, document }) => {
      // kubectl refuses a `...` that ends no document.
      const marker = isAfterOmitted ? section.marker.replace(/^\.\.\./, '---') : section.marker;
      const trees = document && rewrite(document);
      isAfterOmitted = trees?.length === 0;
      if (!trees) return marker + source;
      if (isAfterOmitted) return omitted({ ...section, marker, source });
      const text = trees.map((tree) => asYaml(tree, source)).join('---\n');
      return markerBefore(text, marker) + text;
    });
    return [{ format, text: ended(texts.join('')) }];
  }
}

function markerBefore(text: string, marker: string): string {
  // kubectl takes a file that starts with a bracket for JSON, and skips what follows a `...`.
  if (marker === '') return /^[{[]/.test(text) ? '---\n' : '';
  const line = ended(marker);
  return marker.startsWith('---') ? line : `${line}---\n`;
}

/** One stream for kubectl: JSON if all of it is, and else YAML. */
export function joinTexts(all: readonly Converted[]): string {
  const parts = all.filter(({ text }) => text !== '');
  if (parts.length === 1 || parts.every(({ format }) => format === 'json')) {
    return parts.map(({ text }) => text).join('');
  }
  return parts
    .map(({ format, text }) => started(format === 'json' ? jsonAsYaml(text) : text))
    .join('');
}

function started(text: string): string {
  if (text.startsWith('---')) return text;
  // A directive may stand only after the end of a document.
  return (/^[^#\n]/m.exec(text)?.[0] === '%' ? '...\n' : '---\n') + text;
}

const ended = (text: string): string => (text === '' || text.endsWith('\n') ? text : `${text}\n`);
