import { rootSlot } from './tree.ts';

/** The variables that are visible at one point of a template. */
export class Scope {
  readonly #slots = new Map([['$', [rootSlot]]]);
  readonly #declared: string[] = [];

  declare(name: string): number {
    const slot = rootSlot + this.#declared.push(name);
    const slots = this.#slots.get(name) ?? [];
    slots.push(slot);
    this.#slots.set(name, slots);
    return slot;
  }

  slotOf(name: string): number | undefined {
    return this.#slots.get(name)?.at(-1);
  }

  /** What is declared inside is forgotten afterwards. */
  block<T>(parse: () => T): T {
    const outer = this.#declared.length;
    const result = parse();
    for (const name of this.#declared.splice(outer)) this.#slots.get(name)?.pop();
    return result;
  }
}
