import type { Document } from 'yaml';
import type { Path, YamlDocument } from '../generate/yaml/documents.ts';
import { NoSafeMapping } from '../../shared/kube/legacy/conversion.ts';
import { inServedVersion, isPodSecurityPolicy } from '../../shared/kube/legacy/convert.ts';
import { podSecurityOf } from '../../shared/kube/legacy/pod-security.ts';
import { fieldOf, isRecord } from '../../shared/kube/objects.ts';
import { edited } from './edit-tree.ts';
import { ManifestText, type Converted, isManifest, type Manifest } from './manifest-text.ts';

/** Each line starts with its file and line. */
export interface Findings {
  warnings: string[];
  errors: string[];
}

const removedVersions =
  /^(extensions|apps|batch|policy|autoscaling|(apiextensions|apiregistration|rbac\.authorization)\.k8s\.io)\/v\dbeta\d$/;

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
  const after = convert({ document, findings }, before, []);
  if (after === before) return undefined;
  return after === undefined ? [] : [edited(document.tree, before, after)];
}

/** The document that is being converted, and where to tell of it. */
interface Context {
  document: YamlDocument;
  findings: Findings;
}

/** The value itself if it has nothing legacy. Undefined, in a list too, stands for what has no successor. */
function convert(context: Context, value: unknown, path: Path): unknown {
  if (Array.isArray(value)) return convertEach(context, value, path);
  if (!isManifest(value)) return value;
  const { apiVersion, kind, items } = value;
  if (!kind.endsWith('List') || !Array.isArray(items)) return convertObject(context, value, path);
  // The API server's own lists do not repeat what their items are.
  const identity = kind === 'List' ? {} : { apiVersion, kind: kind.slice(0, -'List'.length) };
  const named = items.map((item: unknown) => (isRecord(item) ? { ...identity, ...item } : item));
  const converted = convertEach(context, named, [...path, 'items']);
  return converted === named
    ? value
    : { ...value, apiVersion: 'v1', kind: 'List', items: converted };
}

function convertEach(context: Context, items: unknown[], path: Path): unknown[] {
  const converted = items.map((item, index) => convert(context, item, [...path, index]));
  return converted.every((item, index) => item === items[index]) ? items : converted;
}

function convertObject({ document, findings }: Context, object: Manifest, path: Path): unknown {
  const name = fieldOf(object.metadata, 'name');
  const title = typeof name === 'string' ? `${object.kind} ${name}` : object.kind;
  const line = (text: string, at: Path = []): string =>
    `${document.placeOf([...path, ...at])}: ${title}: ${text}`;
  const warn = (warning: string): void => void findings.warnings.push(line(warning));
  try {
    if (isPodSecurityPolicy(object)) {
      reportOn({ metadata: {}, ...object }).forEach(warn);
      return undefined;
    }
    const converted = inServedVersion(object, { warn });
    if (removedVersions.test(converted.apiVersion)) {
      warn(`left as it is, though no cluster serves ${converted.apiVersion}. Convert it by hand.`);
    }
    return converted;
  } catch (error) {
    if (!(error instanceof NoSafeMapping)) throw error;
    findings.errors.push(line(error.message, error.path));
    return object;
  }
}

function reportOn(policy: { metadata: object }): string[] {
  const { level, labels, because, lost } = podSecurityOf(policy);
  const [label = []] = Object.entries(labels);
  return [
    `left out, as no cluster serves it. The nearest Pod Security level is ${level}.`,
    `for each namespace that it was for: kubectl label namespace NAME ${label.join('=')}`,
    ...(because.length > 0
      ? [`a stricter level would refuse what it allows by: ${because.join(', ')}.`]
      : []),
    ...(lost.length > 0 ? [`lost with ${level}: ${lost.join('; ')}.`] : []),
  ];
}
