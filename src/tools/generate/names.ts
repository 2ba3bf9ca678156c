import { groupOf, type Resource } from '../../shared/kube/kind.ts';
import { pascalCase } from './source-text.ts';

/** What generated code itself refers to. */
const reserved = ['ObjectMeta', 'Partial'];

/** The identifiers of one module. */
export class Names {
  readonly #taken = new Set(reserved);
  readonly #lastNumber = new Map<string, number>();

  /** Gives the name or, if it is taken, the name with a number. */
  claim(wanted: string): string {
    const base = /^\d/.test(wanted) ? `_${wanted}` : wanted;
    let name = base;
    while (this.#taken.has(name)) {
      const number = (this.#lastNumber.get(base) ?? 1) + 1;
      this.#lastNumber.set(base, number);
      name = `${base}${number}`;
    }
    this.#taken.add(name);
    return name;
  }
}

/** A kind goes by its own name. Namesakes have their group ahead of it, or its first word if that will do. */
export function withNames<T extends Resource>(kinds: readonly T[]): (T & { name: string })[] {
  const namesakes = Map.groupBy(kinds, ({ kind }) => pascalCase(kind));
  const firstWord = (kind: Resource): string => groupOf(kind).replace(/\..*/, '');
  return kinds.map((kind) => {
    const name = pascalCase(kind.kind);
    const others = namesakes.get(name)?.filter((other) => other !== kind) ?? [];
    if (others.length === 0 && !reserved.includes(name)) return { ...kind, name };
    const ambiguous = others.some((other) => firstWord(other) === firstWord(kind));
    return { ...kind, name: pascalCase(ambiguous ? groupOf(kind) : firstWord(kind)) + name };
  });
}
