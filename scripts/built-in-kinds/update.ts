// Writes the built-in kinds anew, from the cluster of the context that is given.
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { formatted } from '../formatted.ts';
import { connect } from '../../src/tools/generate/api-server.ts';
import { builtInModules } from './modules.ts';

const [context, folder = 'src/shared/kube/kinds'] = process.argv.slice(2);
if (!context) throw new Error('Usage: update.ts CONTEXT [FOLDER]');

for (const [file, source] of await builtInModules(await connect(context))) {
  await mkdir(join(folder, dirname(file)), { recursive: true });
  await writeFile(join(folder, file), await formatted(file, source));
}
