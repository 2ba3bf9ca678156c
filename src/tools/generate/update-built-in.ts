// Writes the built-in kinds anew, from the cluster of the context that is given.
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { connect } from './api-server.ts';
import { builtInModules } from './built-in.ts';

const [context, folder = 'src/shared/kube/kinds'] = process.argv.slice(2);
if (!context) throw new Error('Usage: update-built-in.ts CONTEXT [FOLDER]');

const style = { ...(await resolveConfig(import.meta.filename)), parser: 'typescript' };
await mkdir(folder, { recursive: true });
for (const [file, source] of await builtInModules(await connect(context))) {
  await writeFile(join(folder, file), await format(source, style));
}
