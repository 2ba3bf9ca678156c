import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { projectOf } from './bundling/project.ts';
import { UserError } from './errors.ts';
import { asLabel, defaultName } from './names.ts';

/** Names an app's chart, and by default its Lease and roles. */
export async function nameOfApp(file: string, given: string | undefined): Promise<string> {
  return checked(given ?? (await packageName(file)) ?? defaultName);
}

function checked(name: string): string {
  if (asLabel(name) === name) return name;
  throw new UserError(
    `--name must be 1 to 63 of a-z, 0-9 and inner hyphens, and "${name}" is not.`,
  );
}

const Manifest = z.object({ name: z.string() });

/** So that two apps in one cluster do not overwrite each other's roles. */
async function packageName(app: string): Promise<string | undefined> {
  const manifest = await readFile(join(projectOf(app).root, 'package.json'), 'utf8')
    .then((text): unknown => JSON.parse(text.trim()))
    .catch(() => undefined);
  return asLabel(Manifest.safeParse(manifest).data?.name ?? '');
}
