import { generators } from '../../../generators/index.ts';
import { TerminalError, type Context, type Kind } from '../../../shared/index.ts';
import { backendNotFound, specOnly, type Catalog } from '../catalog.ts';
import { EsoClusterStore, esoGeneratorKindOf, EsoStore } from '../eso/kinds.ts';
import { generatorKindOf } from '../kinds/generators.ts';
import { asOurs } from './as-ours.ts';
import { controllerClass, isOurStore, storeTwins } from './stores.ts';

export const esoCatalogKinds = [EsoStore, EsoClusterStore, ...generators.map(esoGeneratorKindOf)];

/** Among ESO's kinds. */
export function esoCatalog(ctx: Context<Kind>): Catalog {
  return {
    async backend({ kind, name }) {
      const { controller, theirs, ours } = storeTwins[kind];
      const store = await ctx.get(theirs, { name }, specOnly);
      if (!store) throw backendNotFound(theirs.kind, name);
      if (!isOurStore(store)) {
        const message = `${theirs.kind} ${name} is ESO's, and another store of this object is Outrigger's. Give both spec.controller: ${controllerClass}, or neither.`;
        throw new TerminalError('InvalidSpec', message);
      }
      return { object: await asOurs(ours, store), checker: { controller, object: store } };
    },
    async generator({ kind, name }) {
      const generator = generators.find((each) => each.kind === kind);
      const theirs =
        generator && (await ctx.get(esoGeneratorKindOf(generator), { name }, specOnly));
      return theirs && { generator, object: await asOurs(generatorKindOf(generator), theirs) };
    },
  };
}
