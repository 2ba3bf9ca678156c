import { mkdir, writeFile } from 'node:fs/promises';
import { join, resolve, dirname } from 'node:path';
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

/** Texts by their path in a folder. */
export type Files = Record<string, string>;

/** Returns the folder. */
export async function writeFiles(files: Files, folder: string): Promise<string> {
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), text);
  }
  return folder;
}
