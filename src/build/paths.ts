import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export function inPackage(path: string): string {
  return join(fileURLToPath(new URL('../..', import.meta.url)), path);
}

export const bundledApp = inPackage('src/app.ts');
