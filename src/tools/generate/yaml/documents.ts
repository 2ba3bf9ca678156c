import { isCollection, isMap, isNode, isScalar, type Document } from 'yaml';
import { InputError, messageOf } from '../errors.ts';
import {
  isBlank,
  parseSection,
  sectionsOf,
  withLineFeeds,
  type Parsed,
  type Section,
} from './syntax.ts';

export type Path = readonly PropertyKey[];

/** The documents of a text of YAML or JSON. `unrendered` is what to say of a Helm template. */
export function documentsIn(file: string, text: string, unrendered: string): YamlDocument[] {
  return sectionsOf(withLineFeeds(text))
    .filter(({ source }) => !isBlank(source))
    .map((section) => new YamlDocument(file, section, unrendered));
}

/** Enough for any manifest, and too few to exhaust the memory. */
export const aliasLimit = { maxAliasCount: 10_000 };

export const overLimit = (place: string, limit: string): InputError =>
  new InputError(`${place}: it has more than ${limit}, which is the limit. Split it.`);

/** One document, which knows the line of each of its parts. */
export class YamlDocument {
  readonly #file: string;
  readonly #section: Section;
  readonly #unrendered: string;
  #kept?: Parsed;
  #value?: unknown;

  constructor(file: string, section: Section, unrendered: string) {
    this.#file = file;
    this.#section = section;
    this.#unrendered = unrendered;
  }

  /** Its large integers are bigints, so that they keep their digits when it is written. */
  get tree(): Document.Parsed {
    return this.#parsed.tree;
  }

  get #parsed(): Parsed {
    const { source, firstLine } = this.#section;
    return (this.#kept ??= parseSection(source, (limit) =>
      overLimit(`${this.#file}:${firstLine}`, limit),
    ));
  }

  /** The same object each time. */
  value(): unknown {
    return (this.#value ??= this.#read());
  }

  /** Many an action is also valid YAML, as a map in a map. */
  refuseActions(): void {
    const action = this.#section.source.includes('{{') ? this.#parsed.action : undefined;
    if (action !== undefined) throw this.#faultAt(action, this.#unrendered);
  }

  /** `file:line` */
  placeOf(path: Path): string {
    return this.#placeAt(this.#offsetOf(path));
  }

  fault(path: Path, message: string): InputError {
    const offset = this.#offsetOf(path);
    const isTemplated = /^.*\{\{/.test(this.#section.source.slice(offset));
    return this.#faultAt(offset, isTemplated ? this.#unrendered : message);
  }

  #read(): unknown {
    const { tree } = this;
    const [error] = tree.errors;
    if (error) {
      this.refuseActions();
      throw this.#faultAt(error.pos[0], `not valid YAML or JSON: ${unquoted(error.message)}`);
    }
    try {
      return tree.toJS({
        ...aliasLimit,
        reviver: (_, each) => (typeof each === 'bigint' ? Number(each) : each),
      });
    } catch (error) {
      throw this.#faultAt(tree.range[0], `not valid YAML: ${unquoted(messageOf(error))}`);
    }
  }

  #faultAt(offset: number, message: string): InputError {
    return new InputError(`${this.#placeAt(offset)}: ${message}`);
  }

  /** Of the part at a path or, if it is missing, of the nearest around it. */
  #offsetOf(path: Path): number {
    const node = this.tree.getIn(path, true);
    // A map or a list starts on the line after its name.
    const start = (isCollection(node) && this.#keyAt(path)) || node;
    if (isNode(start) && start.range) return start.range[0];
    return path.length > 0 ? this.#offsetOf(path.slice(0, -1)) : this.tree.range[0];
  }

  #keyAt(path: Path): unknown {
    const around = path.length > 0 && this.tree.getIn(path.slice(0, -1), true);
    const pairs = isMap(around) ? around.items : [];
    return pairs.find(({ key }) => isScalar(key) && key.value === path.at(-1))?.key;
  }

  #placeAt(offset: number): string {
    const { line } = this.#parsed.lines.linePos(offset);
    return `${this.#file}:${line + this.#section.firstLine - 1}`;
  }
}

/** The text at fault may be a Secret's value. */
const unquoted = (message: string): string =>
  message.replace(/(: |(?<=escape sequence) ).*/s, '').replace(/ !\S+/, '');
