import type { Plugin } from 'esbuild';

/** The name of the modules that are made here. Named so, their frames do not count as the app's own. */
export const onDemand = 'node_modules/on-demand';

/**
 * Keeps all that these modules import in one chunk. esbuild makes a chunk for each set of dynamic imports
 * that share some code, and each file costs a cold start most of a millisecond. So every dynamic import
 * is made to share all of it. None may have a top-level `await`, which a dynamic import would wait for.
 */
export function coreChunk(modules: readonly string[]): Plugin {
  const imports = modules.map((path) => `import ${JSON.stringify(path)};`).join('');
  return {
    name: 'core-chunk',
    setup(build) {
      build.onResolve({ filter: /./ }, async ({ path, kind, resolveDir, importer }) => {
        if (kind !== 'dynamic-import') return undefined;
        const found = await build.resolve(path, { kind: 'import-statement', resolveDir, importer });
        return found.namespace === 'file' ? { path: found.path, namespace: onDemand } : undefined;
      });
      // `import()` resolves to what a module's `then` gives. `export *` would lose a default export.
      build.onLoad({ filter: /./, namespace: onDemand }, ({ path }) => ({
        contents: `${imports}import * as exported from ${JSON.stringify(path)};
          export const then = (resolve) => resolve(exported);`,
        resolveDir: '/',
      }));
    },
  };
}
