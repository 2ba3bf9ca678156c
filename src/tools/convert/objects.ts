import * as z from 'zod';
import type { Path, YamlDocument } from '../generate/yaml/documents.ts';
import { NoSafeMapping } from '../../shared/kube/legacy/conversion.ts';
import { inServedVersion, isPodSecurityPolicy } from '../../shared/kube/legacy/convert.ts';
import { podSecurityOf } from '../../shared/kube/legacy/pod-security.ts';
import { fieldOf, isRecord } from '../../shared/kube/objects.ts';

/** Each line starts with its file and line. */
export interface Findings {
  warnings: string[];
  errors: string[];
}

const Identity = z.looseObject({ apiVersion: z.string(), kind: z.string() });
type Manifest = z.infer<typeof Identity>;

const removedVersions =
  /^(extensions|apps|batch|policy|autoscaling|(apiextensions|apiregistration|rbac\.authorization)\.k8s\.io)\/v\dbeta\d$/;

const isManifest = (value: unknown): value is Manifest => Identity.safeParse(value).success;

/** Converts the objects of one document. */
export class Converter {
  readonly #document: YamlDocument;
  readonly #findings: Findings;

  constructor(document: YamlDocument, findings: Findings) {
    this.#document = document;
    this.#findings = findings;
  }

  /** The value itself if it has nothing legacy. Undefined, in a list too, stands for what has no successor. */
  convert(value: unknown, path: Path = []): unknown {
    if (Array.isArray(value)) return this.#each(value, path);
    if (!isManifest(value)) return value;
    const { apiVersion, kind, items } = value;
    if (!kind.endsWith('List') || !Array.isArray(items)) return this.#one(value, path);
    // The API server's own lists do not repeat what their items are.
    const identity = kind === 'List' ? {} : { apiVersion, kind: kind.slice(0, -'List'.length) };
    const named = items.map((item: unknown) => (isRecord(item) ? { ...identity, ...item } : item));
    const converted = this.#each(named, [...path, 'items']);
    return converted === named
      ? value
      : { ...value, apiVersion: 'v1', kind: 'List', items: converted };
  }

  #each(items: unknown[], path: Path): unknown[] {
    const converted = items.map((item, index) => this.convert(item, [...path, index]));
    return converted.every((item, index) => item === items[index]) ? items : converted;
  }

  #one(object: Manifest, path: Path): unknown {
    const name = fieldOf(object.metadata, 'name');
    const title = typeof name === 'string' ? `${object.kind} ${name}` : object.kind;
    const line = (text: string, at: Path = []): string =>
      `${this.#document.placeOf([...path, ...at])}: ${title}: ${text}`;
    const warn = (warning: string): void => void this.#findings.warnings.push(line(warning));
    try {
      if (isPodSecurityPolicy(object)) {
        reportOn({ metadata: {}, ...object }).forEach(warn);
        return undefined;
      }
      const converted = inServedVersion(object, { warn });
      if (removedVersions.test(converted.apiVersion)) {
        warn(
          `left as it is, though no cluster serves ${converted.apiVersion}. Convert it by hand.`,
        );
      }
      return converted;
    } catch (error) {
      if (!(error instanceof NoSafeMapping)) throw error;
      this.#findings.errors.push(line(error.message, error.path));
      return object;
    }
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
