import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** A checkout runs its source. The packed package runs the same tree, compiled into `dist/`. */
export const runsFromSource = import.meta.url.endsWith('.ts');

const codeRoot = fileURLToPath(new URL('../../..', import.meta.url));

export const packageRoot = resolve(codeRoot, runsFromSource ? '.' : '..');

export function inPackage(path: string): string {
  return join(packageRoot, path);
}

/** One of our modules, by the path of its source. */
export function ownModule(path: `${string}.ts`): string {
  return join(codeRoot, runsFromSource ? path : path.replace(/\.ts$/, '.js'));
}

export const bundledApp = ownModule('src/app.ts');
