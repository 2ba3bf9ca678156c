// What the user has said stays with the last operator.
import { existsSync } from 'node:fs';
import { resolve, sep } from 'node:path';
import { matchesGlob } from '../../../shared/util/glob.ts';
import { InputError } from '../../generate/errors.ts';
import { isFilledInLater, lookupIn, textAt, type Found } from '../manifests.ts';
import { referencesOf } from './references.ts';
import { importedKinds } from './successor.ts';
import { realPathOf } from './workspace.ts';

/** Each entry is a file, a folder, `KIND/NAME` or `KIND/NAMESPACE/NAME`. */
export class KeepList {
  readonly #paths: string[];
  readonly #patterns: Map<string, string[]>;

  constructor(entries: readonly string[] = []) {
    this.#paths = entries.filter((each) => existsSync(each)).map(asFolder);
    this.#patterns = new Map(
      entries.filter((each) => !existsSync(each)).map((each) => [each, patternOf(each)]),
    );
  }

  hasFile(path: string): boolean {
    return this.#paths.some((each) => asFolder(path).startsWith(each));
  }

  has(found: Found): boolean {
    const isNamed = this.#patterns.values().some((pattern) => isNamedBy(pattern, found));
    if (isNamed || !found.placeOf || this.#paths.length === 0) return isNamed;
    return this.hasFile(found.placeOf([]).replace(/(:\d+)+$/, ''));
  }

  /** A line for each pattern that names none of the objects, nor anything that they name. */
  unmatched(all: readonly Found[]): string[] {
    const known = this.#patterns.size > 0 ? [...all, ...namedOutside(all, [])] : [];
    return [...this.#patterns]
      .filter(([, pattern]) => !known.some((found) => isNamedBy(pattern, found)))
      .map(
        ([entry]) =>
          `--keep ${entry} names no object. Write kinds, namespaces and names as the manifests have them, before any overlay`,
      );
  }
}

function isNamedBy(pattern: string[], { object, written = object }: Found): boolean {
  const [namespace = '', name = ''] = ['namespace', 'name'].map((field) =>
    textAt(written, 'metadata', field),
  );
  const parts = [written.kind.toLowerCase(), namespace, name];
  return pattern.every((glob, index) => matchesGlob(glob, parts[index] ?? ''));
}

/** The stores and generators that some objects name and do not include: from elsewhere, or else by name alone. */
export function namedOutside(all: readonly Found[], elsewhere: readonly Found[]): Found[] {
  const [here, there] = [lookupIn(all), lookupIn(elsewhere)];
  return all.flatMap(({ object }) =>
    referencesOf(object).flatMap(({ kind, name }) => {
      const namespace = kind.startsWith('Cluster')
        ? undefined
        : textAt(object, 'metadata', 'namespace');
      if (here(kind, name, namespace).length > 0 || isFilledInLater(name)) return [];
      const known = there(kind, name, namespace);
      const { apiVersion } = object;
      return known.length > 0
        ? known
        : { object: { apiVersion, kind, metadata: { name, namespace } } };
    }),
  );
}

const asFolder = (path: string): string => resolve(realPathOf(path)) + sep;

function patternOf(entry: string): string[] {
  const [given = '', ...rest] = entry.split('/');
  const kind = given.toLowerCase();
  const isKind =
    /^[A-Z]/.test(given) || importedKinds.some((it) => matchesGlob(kind, it.kind.toLowerCase()));
  if (!isKind || ![1, 2].includes(rest.length) || rest.includes('')) {
    throw new InputError(
      `--keep ${entry}: there is no such file or folder, and it is not KIND/NAME or KIND/NAMESPACE/NAME.`,
    );
  }
  return [kind, ...(rest.length === 1 ? ['*'] : []), ...rest];
}
