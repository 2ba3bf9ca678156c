import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import * as z from 'zod';
import { digest } from '../shared/util/digest.ts';
import { errorName } from '../shared/util/errors.ts';
import { inPackage, packageRoot, runsFromSource } from '../tools/build/paths.ts';
import { StackError } from './site.ts';

const stackPackages = [
  'kubernetes-server=1.34',
  'kubernetes-client=1.34',
  'kubernetes-helm=4',
  'etcd=3.4',
  'moto=5.1',
  'flask=3',
  'flask-cors',
  'awscli=2',
  'openssl=3',
  'vault=2',
  'consul=1',
];

const micromambaGuide =
  'https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html';

const Manifest = z.object({
  devDependencies: z.object({ fauxqs: z.string(), dynalite: z.string() }),
});

export const run = promisify(execFile);

/** Returns the folder of the stack's programs, after installing them if this is the first use. */
export function ensureTools(
  progress: (step: string) => void,
  signal?: AbortSignal,
): Promise<string> {
  const announce = (cache: string): void =>
    progress(
      `Installing Kubernetes, moto, Vault, Consul and the AWS CLI into ${cache} (first run only, about 2 GB)`,
    );
  return ensurePackages(stackPackages, announce, signal);
}

/** Returns the folder whose packages have the stand-ins for SQS and DynamoDB. A deployment has no use for them. */
export async function ensureStandIns(
  progress: (step: string) => void,
  signal?: AbortSignal,
): Promise<string> {
  if (runsFromSource) return packageRoot;
  const { devDependencies } = Manifest.parse(
    JSON.parse(await readFile(inPackage('package.json'), 'utf8')),
  );
  const packages = Object.entries(devDependencies).map((entry) => entry.join('@'));
  const announce = (cache: string): void =>
    progress(`Installing fauxqs and dynalite into ${cache} (first run only)`);
  const flags = ['--ignore-scripts', '--no-audit', '--no-fund', '--prefer-offline'];
  return installOnce(['npm', 'install', ...flags], packages, announce, { signal });
}

/** Returns the folder of the programs of any packages of conda-forge. */
export async function ensurePackages(
  packages: readonly string[],
  announce: (cache: string) => void,
  signal?: AbortSignal,
  cache?: string,
): Promise<string> {
  const channel = ['--override-channels', '--channel', 'conda-forge'];
  const prefix = await installOnce(
    ['micromamba', 'create', '--yes', ...channel],
    packages,
    announce,
    { signal, cache },
  );
  return join(prefix, 'bin');
}

export function usualCache(): string {
  const { OUTRIGGER_CACHE, XDG_CACHE_HOME } = process.env;
  return resolve(OUTRIGGER_CACHE || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'outrigger'));
}

async function installOnce(
  [installer, ...args]: [string, ...string[]],
  packages: readonly string[],
  announce: (cache: string) => void,
  { signal, cache = usualCache() }: { signal?: AbortSignal; cache?: string },
): Promise<string> {
  const installed = join(cache, `tools-${digest(packages).slice(0, 8)}`);
  if (existsSync(installed)) return installed;

  announce(cache);
  await mkdir(cache, { recursive: true });
  // A conda prefix cannot be moved, so a link is what marks it as complete.
  const staging = await mkdtemp(`${installed}.`);
  const prefix = join(staging, 'env');
  try {
    await run(installer, [...args, '--prefix', prefix, ...packages], { signal });
  } catch (error) {
    await rm(staging, { recursive: true, force: true });
    signal?.throwIfAborted();
    throw await installError(installer, error, join(cache, 'install.log'));
  }
  await symlink(prefix, join(staging, 'link'));
  await rename(join(staging, 'link'), installed);
  return installed;
}

async function installError(installer: string, error: unknown, log: string): Promise<StackError> {
  if (errorName(error) === 'ENOENT') {
    const guide = installer === 'npm' ? 'https://nodejs.org' : micromambaGuide;
    return new StackError(
      `${installer} is needed to install the local stack, and it is not on the PATH.\nGet it from ${guide}`,
    );
  }
  const output = error instanceof Error ? error.message.trim() : String(error);
  await writeFile(log, output);
  return new StackError(`${installer} failed: ${output.split('\n').at(-1) ?? ''}\nSee ${log}`);
}
