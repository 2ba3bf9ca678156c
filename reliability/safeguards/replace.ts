// Replaces a function of the source from outside, so that the source needs no switch for it.
import { registerHooks } from 'node:module';

/** Each takes one safeguard out. */
export type Removals = Record<string, () => void>;

const source = new URL('../../src/', import.meta.url).href;

/** Only a module can assign to its own functions. Its importers, and its own calls, then get the new one. */
const rebinder = '\nexport function rebind(name, to) { eval(`${name} = to`); }';

/** Must be called before any of the source is loaded. */
export function allowReplacing(): void {
  registerHooks({
    load(url, context, next) {
      const loaded = next(url, context);
      if (!url.startsWith(source) || loaded.format !== 'module-typescript') return loaded;
      const text =
        typeof loaded.source === 'string' ? loaded.source : new TextDecoder().decode(loaded.source);
      return { ...loaded, source: text + rebinder };
    },
  });
}

/** Replaces a function that a module exports, or a method of a prototype. `make` is given the real one. */
export function replace<Owner extends object, Name extends keyof Owner & string>(
  owner: Owner,
  name: Name,
  make: (real: Owner[Name]) => Owner[Name],
): void {
  const real = owner[name];
  if (typeof real !== 'function') throw new Error(`There is no function ${name} to replace.`);
  const rebind: unknown = Reflect.get(owner, 'rebind');
  if (typeof rebind === 'function') Reflect.apply(rebind, undefined, [name, make(real)]);
  else owner[name] = make(real);
}
