import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { UserError, withFileErrors } from '../tools/build/errors.ts';
import { inPackage, packageRoot } from '../tools/build/paths.ts';
import { shellWord } from '../local/shell.ts';
import { asLabel } from '../tools/build/names.ts';

/** What npm or our own tools would act on under its real name. The template has each with a `_` in front. */
const disguised = ['.gitignore', 'package.json', 'tsconfig.json'];

export function init(dir: string): Promise<void> {
  return withFileErrors(async () => {
    const [present] = existsSync(dir) ? (await readdir(dir)).filter((name) => name !== '.git') : [];
    if (present !== undefined) {
      throw new UserError(`${dir} is not empty: it holds ${present}. Name a new or empty folder.`);
    }
    // Made elsewhere first, so that a failure leaves the folder fit for another try.
    const staging = await mkdtemp(join(tmpdir(), 'outrigger-'));
    try {
      await scaffold(staging, asLabel(basename(resolve(dir))) ?? 'app');
      await mkdir(dir, { recursive: true });
      await cp(staging, dir, { recursive: true });
    } finally {
      await rm(staging, { recursive: true });
    }
    console.log(`Made an app in ${dir}. Next:

  cd ${shellWord(dir)}
  npm install
  npm test        # checks the types, then runs test/app.test.ts
  npm start       # runs src/app.ts on two local clusters, and reloads it on save
  npm run build   # writes its bundles and Helm chart`);
  });
}

async function scaffold(folder: string, name: string): Promise<void> {
  await cp(inPackage('template'), folder, { recursive: true });
  for (const file of disguised) await rename(join(folder, `_${file}`), join(folder, file));

  const file = join(folder, 'package.json');
  const manifest = JSON.parse(await readFile(file, 'utf8')) as { dependencies: object };
  const dependencies = {
    outrigger: `file:vendor/${await vendor(folder)}`,
    ...manifest.dependencies,
  };
  await writeFile(file, `${JSON.stringify({ name, ...manifest, dependencies }, undefined, 2)}\n`);
}

/** The package is on no registry, so the app carries the running copy. Returns the tarball's name. */
async function vendor(folder: string): Promise<string> {
  const cwd = join(folder, 'vendor');
  await mkdir(cwd);
  await promisify(execFile)('npm', ['pack', '--loglevel=error', packageRoot], { cwd }).catch(
    (error: unknown) => {
      throw new UserError(`Cannot pack Outrigger for the app. ${String(error)}`);
    },
  );
  return (await readdir(cwd)).join();
}
