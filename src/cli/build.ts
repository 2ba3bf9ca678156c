import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { buildApp } from '../tools/build/build-app.ts';
import { commonBundles, writeBundles } from '../tools/build/bundling/bundles.ts';
import { chartOf, writeChart } from '../tools/build/chart.ts';
import { UserError, withFileErrors } from '../tools/build/errors.ts';
import { parseOptionalControllers } from '../tools/build/optional-controllers.ts';
import { ownProvidersFile } from '../tools/build/own-providers.ts';
import { projectOf } from '../tools/build/bundling/project.ts';
import { shellWord } from '../local/shell.ts';
import { asLabel, defaultName, defaultNamespace } from '../tools/build/names.ts';

export interface BuildOptions {
  app: string;
  out: string;
  name?: string;
  with?: string[];
}

export async function build({ app: file, out, ...options }: BuildOptions): Promise<void> {
  const name = checked(options.name ?? (await packageName(file)) ?? defaultName);
  const app = await buildApp(file, undefined, parseOptionalControllers(options.with ?? []));
  const common = await commonBundles();
  const files = await chartOf({ name, app, watcher: common.watcher.code });
  const chart = await withFileErrors(() => writeChart(files, join(out, 'chart')));
  const bundles = await withFileErrors(() => writeBundles(app, join(out, 'bundles'), common));
  const ownProviders = JSON.stringify(app.ownProviders);
  await withFileErrors(() => writeFile(join(out, ownProvidersFile), ownProviders));
  console.log(`Built ${app.file}:

${[...Object.values(bundles), chart].map((path) => `  ${path}/`).join('\n')}

Install it in a cluster with the values that its deployment outputs:

  helm install ${name} ${shellWord(chart)} --namespace ${defaultNamespace} --create-namespace --values values.json`);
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
