import { isBuiltin } from 'node:module';
import { stop, type BuildOptions, type Plugin } from 'esbuild';
import { packageRoot, runsFromSource } from '../paths.ts';

/** How imports are resolved and compiled, for every bundle. */
export const compilerOptions = {
  bundle: true,
  write: false,
  platform: 'node',
  target: 'node24',
  format: 'esm',
  // The packages' ES modules can be shaken down to what is used.
  mainFields: ['module', 'main'],
  conditions: runsFromSource ? ['outrigger-source', 'module'] : ['module'],
  logLevel: 'silent',
} satisfies BuildOptions;

/** The imports that the running package can serve, whether or not the app has installed them. */
export const kitImports = /^(outrigger|zod)(\/|$)/;

/** Gives every importer the running copy of the kit, so that `instanceof` holds, and our zod if it has none. */
export const ownKit: Plugin = {
  name: 'outrigger',
  setup(build) {
    build.onResolve({ filter: kitImports }, async ({ path, kind, resolveDir, pluginData }) => {
      if (pluginData === ownKit.name) return undefined;
      for (const from of path.startsWith('zod') ? [resolveDir, packageRoot] : [packageRoot]) {
        const found = await build.resolve(path, {
          kind,
          resolveDir: from,
          pluginData: ownKit.name,
        });
        if (found.errors.length === 0) return { path: found.path, sideEffects: found.sideEffects };
      }
      return { errors: [{ text: `There is no module "${path}".` }] };
    });
  },
};

/**
 * To import a built-in module is to run all its getters, and those of `node:http` alone load a whole
 * `fetch`. Taken as CommonJS, each runs only when it is used.
 */
export const lazyBuiltIns: Plugin = {
  name: 'built-ins',
  setup(build) {
    // Named so, its frames do not count as the app's own.
    const namespace = 'node_modules/built-in';
    build.onResolve({ filter: /^(node:)?[\w/]+$/ }, ({ path, kind }) =>
      kind === 'import-statement' && isBuiltin(path) ? { path, namespace } : undefined,
    );
    build.onLoad({ filter: /./, namespace }, ({ path }) => ({
      contents: `module.exports = process.getBuiltinModule(${JSON.stringify(path)});`,
    }));
  },
};

let users = 0;

/** esbuild works in a process of its own, which lingers unless its last user ends it. */
export async function withEsbuild<T>(work: () => Promise<T>): Promise<T> {
  users++;
  try {
    return await work();
  } finally {
    if (--users === 0) await stop();
  }
}
