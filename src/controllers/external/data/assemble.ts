import { bytesOf } from '../../../property/json.ts';
import { TerminalError } from '../../../shared/index.ts';
import type { DataEntry, DataFromEntry, RemoteRef, Treatment } from '../kinds/entries.ts';
import type { MissingSource, SyncSpec } from '../kinds/sync.ts';
import { listed, quoted } from '../text.ts';
import { decoded } from './decoding.ts';
import type { Entry, Fetched, Match } from './fetch.ts';
import { checkKey, conversions, renamed, type Data } from './keys.ts';
import { rewritten, type RewriteTools } from './rewrite.ts';
import { fieldsIn, propertyAdvice, selected } from './selection.ts';

export interface Ingredients extends RewriteTools {
  fetched: ReadonlyMap<Entry, Fetched>;
  /** An entry whose generator does not exist is not here. */
  generated: ReadonlyMap<Entry, Data>;
  /** The target is a ConfigMap, which anybody who may see the namespace can read. */
  isPlain: boolean;
}

export interface Assembled {
  data: Data;
  missing: MissingSource[];
  /** There is no key, and only because the backend has confirmed that the sources are gone. */
  isGone: boolean;
  /** The same, though other entries may be missing for other reasons. */
  isEmptied: boolean;
}

/** The keys that the entries give: `dataFrom` in order, then `data`. Any fault fails the whole. */
export async function assemble(spec: SyncSpec, ingredients: Ingredients): Promise<Assembled> {
  const assembly = new Assembly(spec, ingredients);
  for (const [index, entry] of (spec.dataFrom ?? []).entries()) {
    await assembly.addMany(entry, `spec.dataFrom[${index}]`);
  }
  for (const [index, entry] of (spec.data ?? []).entries()) {
    assembly.addOne(entry, `spec.data[${index}]`);
  }
  return assembly.result();
}

class Assembly {
  readonly #ingredients: Ingredients;
  readonly #retains: boolean;
  readonly #data: Data = new Map();
  readonly #missing: MissingSource[] = [];
  readonly #setBy = new Map<string, string>();
  #emptySearch: TerminalError | undefined;
  #goneCount = 0;

  constructor({ target }: SyncSpec, ingredients: Ingredients) {
    this.#ingredients = ingredients;
    this.#retains = target.deletionPolicy === 'Retain';
  }

  addOne(entry: DataEntry, where: string): void {
    const { secretKey, remoteRef } = entry;
    const rival = this.#setBy.get(secretKey);
    if (rival && this.#retains) {
      const message = `${where}: ${rival} sets ${quoted(secretKey)} too. Rename or remove one.`;
      throw new TerminalError('KeyCollision', message);
    }
    this.#setBy.set(secretKey, where);
    const bytes = this.#value(entry, remoteRef, where);
    if (bytes) this.#put(secretKey, bytes, remoteRef, where);
  }

  async addMany(entry: DataFromEntry, where: string): Promise<void> {
    const { rewrite = [] } = entry;
    const treatment = entry.extract ?? entry.find;
    let data = this.#named(entry, where);
    if (!data) return;
    for (const [index, step] of rewrite.entries()) {
      data = await rewritten(data, step, `${where}.rewrite[${index}]`, this.#ingredients);
    }
    // A rewrite takes the place of the conversion, unless that is asked to make names for variables.
    const strategy = treatment?.conversionStrategy ?? 'Default';
    const converts = rewrite.length === 0 || strategy === 'Env';
    data = await renamed(data, converts ? conversions[strategy] : (name) => name, where);
    for (const [key, bytes] of data) this.#put(key, bytes, treatment, where);
  }

  /** Under Retain, a search may come up empty only if that leaves something to put in the target. */
  result(): Assembled {
    const isEmpty = this.#data.size === 0;
    if (this.#emptySearch && isEmpty) throw this.#emptySearch;
    const isEmptied = isEmpty && this.#goneCount > 0;
    const isGone = isEmptied && this.#goneCount === this.#missing.length;
    return { data: this.#data, missing: this.#missing, isGone, isEmptied };
  }

  #named(entry: DataFromEntry, where: string): Data | undefined {
    const { extract, sourceRef: { generatorRef } = {} } = entry;
    if (generatorRef) {
      const generated = this.#ingredients.generated.get(entry);
      const source = `${generatorRef.kind} ${generatorRef.name}`;
      if (generated || this.#skips(entry, where, source)) return generated;
      const message = `${where}: ${source} does not exist. Create it, or correct the generatorRef.`;
      throw new TerminalError('GeneratorNotFound', message);
    }
    const fetched = this.#ingredients.fetched.get(entry);
    if (fetched && fetched.shape !== 'one') return this.#found(entry, fetched, where);
    return extract && this.#extracted(entry, extract, where);
  }

  #extracted(entry: DataFromEntry, extract: RemoteRef, where: string): Data | undefined {
    const { key = '', selection } = this.#ingredients.fetched.get(entry) ?? {};
    if (selection && 'keys' in selection) return new Map(selection.keys);
    const bytes = this.#value(entry, extract, where);
    if (!bytes) return undefined;
    const { property } = extract;

    const what = property ? `the property ${quoted(property)} of ${key}` : key;
    return new Map(this.#valuesIn(bytes, `${where}: ${what}`, ''));
  }

  #found(
    entry: DataFromEntry,
    { shape, key: folder, matches, mayBeEmpty, advice }: Fetched,
    where: string,
  ): Data | undefined {
    if (matches.length === 0) {
      const source = searchText(entry, folder);
      if (this.#skipsGone(entry, where, source)) return undefined;
      if (!mayBeEmpty) throw noMatch(where, advice);
      this.#missing.push({ entry: where, source });
      this.#emptySearch ??= noMatch(where, advice);
      return undefined;
    }
    if (shape === 'many') return this.#byName(this.#fit(matches, where), where);
    const fields = matches.flatMap(({ key, name, bytes }) =>
      this.#valuesIn(bytes, `${where}: ${key}`, `${name}/`),
    );
    const data = new Map(fields);
    if (data.size === fields.length) return data;
    const message = `${where}: a field with a slash in its name gives the same key as a field of another secret. Rename it.`;
    throw new TerminalError('KeyCollision', message);
  }

  /** In some stores, keys in two places can have one name. */
  #byName(matches: Match[], where: string): Data {
    const data: Data = new Map();
    for (const { key, name, bytes } of matches) {
      const first = data.get(name) ?? bytes;
      data.set(name, first);
      if (Buffer.compare(first, bytes) !== 0)
        this.#ingredients.warn(
          `${where}: ${quoted(name)} of ${key} is left out, as an earlier match has that name.`,
        );
    }
    return data;
  }

  /** Whoever searches does not see what is found, so a secret among it must not end up in clear. */
  #fit(matches: Match[], where: string): Match[] {
    const { isPlain, warn } = this.#ingredients;
    const { secure = [], fit = [] } = Object.groupBy(matches, ({ isSecureString }) =>
      isPlain && isSecureString ? 'secure' : 'fit',
    );
    if (secure.length > 0) {
      const names = listed(secure.map(({ key }) => key));
      warn(
        `${where}: SecureStrings are left out of a ConfigMap: ${names}. To copy one in clear, name it under spec.data.`,
      );
    }
    // Consul shows a folder as a key of its own, with no value.
    return fit.filter(({ name, bytes }) => name !== '' || bytes.length > 0);
  }

  #valuesIn(bytes: Uint8Array, what: string, prefix: string): [string, Uint8Array][] {
    const fields = fieldsIn(bytes, what, this.#ingredients.warn);
    return Array.from(fields, ([name, json]) => [prefix + name, bytesOf(json)]);
  }

  #value(entry: Entry, ref: RemoteRef, where: string): Uint8Array | undefined {
    const { property = '' } = ref;
    const {
      key = '',
      matches: [match] = [],
      selection,
    } = this.#ingredients.fetched.get(entry) ?? {};
    if (!match) {
      this.#noteMissing(entry, { ...ref, key }, where);
      return undefined;
    }
    const bytes =
      selection && 'bytes' in selection
        ? selected(selection.bytes, { key, property: selection.path }, where)
        : undefined;
    if (bytes || this.#skips(entry, where, `The property ${quoted(property)} of ${key}`)) {
      return bytes;
    }
    const fix = propertyAdvice(match.bytes, property) ?? 'Add it there, or correct the property.';
    const message = `${where}: ${key} has no property ${quoted(property)}. ${fix}`;
    throw new TerminalError('PropertyNotFound', message);
  }

  #noteMissing(
    entry: Entry,
    { key, keyRef, version }: RemoteRef & { key: string },
    where: string,
  ): void {
    // No backend has confirmed anything, so the deletion policy has no say.
    if (keyRef && !key && this.#skips(entry, where, `${keyRef.kind} ${keyRef.name}`)) return;
    const source = version ? `Version ${quoted(version)} of ${key}` : key;
    if (this.#skipsGone(entry, where, source)) return;
    const { store = 'the backend', advice } = this.#ingredients.fetched.get(entry) ?? {};
    const fix = `${advice ? `${advice} Otherwise, create` : 'Create'} it, or correct the key or the backend.`;
    const message = `${where}: ${source} does not exist in ${store}. ${fix}`;
    throw new TerminalError('KeyNotFound', message);
  }

  /** Notes a missing source as skipped, if its entry allows that. */
  #skips({ optional = false }: Pick<Entry, 'optional'>, where: string, source: string): boolean {
    if (optional) this.#missing.push({ entry: where, source });
    return optional;
  }

  /** The same for a key that is gone, which the deletion policy may allow too. */
  #skipsGone({ optional = false }: Entry, where: string, source: string): boolean {
    const skips = this.#skips({ optional: optional || !this.#retains }, where, source);
    if (skips) this.#goneCount++;
    return skips;
  }

  #put(key: string, bytes: Uint8Array, treatment: Treatment | undefined, where: string): void {
    checkKey(key, where);
    const what = `${where}: the value for ${quoted(key)}`;
    const value = decoded(
      bytes,
      treatment?.decodingStrategy ?? 'None',
      what,
      this.#ingredients.warn,
    );
    if (treatment?.nullBytePolicy === 'Fail' && value.includes(0)) {
      const message = `${what} holds a NUL byte. Remove it, or set nullBytePolicy to Ignore.`;
      throw new TerminalError('NullByte', message);
    }
    const old = this.#data.get(key);
    if (old && Buffer.compare(old, value) !== 0)
      this.#ingredients.warn(`${what} replaces that of an earlier entry.`);
    this.#data.set(key, value);
  }
}

function searchText({ find }: DataFromEntry, folder: string | undefined): string {
  const regexp = find?.name?.regexp;
  const path = find?.path ?? folder ?? '';
  return `any match ${regexp ? `of ${quoted(regexp)} ` : ''}under ${quoted(path)}`;
}

function noMatch(where: string, advice: string | undefined): TerminalError {
  const fix = advice ?? 'Create a key that does, or correct the entry.';
  const message = `${where}: nothing that is granted matches. ${fix}`;
  return new TerminalError('KeyNotFound', message);
}
