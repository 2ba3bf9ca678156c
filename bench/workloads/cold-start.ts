import { execFile } from 'node:child_process';
import { join, posix } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { buildApp } from '../../src/tools/build/build-app.ts';
import { bundle, writeBundle, type Bundle } from '../../src/tools/build/bundling/bundles.ts';
import { withEsbuild } from '../../src/tools/build/bundling/esbuild.ts';
import { functionEnvironment } from '../../src/tools/build/infrastructure.ts';
import { bundledApp } from '../../src/tools/build/paths.ts';
import { projectOf } from '../../src/tools/build/bundling/project.ts';
import { awsEnvironment } from '../../src/local/aws/account.ts';
import { repeat } from '../sample.ts';

export interface ColdStart {
  bundleKiB: number;
  importMs: number[];
  baselineKiB: number;
  baselineMs: number[];
}

const baseline = join(import.meta.dirname, 'sdk-alone.ts');

const nowhere = 'http://127.0.0.1:9';
const env = {
  ...awsEnvironment(nowhere, 'reconcile'),
  ...functionEnvironment('reconcile', {
    name: 'bench',
    ledgerTable: 'ledger',
    stateTable: 'state',
    registryTable: 'registry',
    notifyQueueUrl: nowhere,
    notifyDeadLetterUrl: nowhere,
  }),
};

/** The entry and the chunks that it imports statically. */
export function loadedKiB({ code, chunks }: Bundle): number {
  const loaded = new Map([['index.mjs', code]]);
  for (const [file, text] of loaded) {
    for (const [, relative = ''] of text.matchAll(/(?:from|import)"(\.[^"]+\.mjs)"/g)) {
      const path = posix.join(posix.dirname(file), relative);
      const chunk = chunks[path];
      if (chunk === undefined) throw new Error(`${file} imports ${path}, which is no chunk.`);
      loaded.set(path, chunk);
    }
  }
  return loaded.values().reduce((sum, text) => sum + Buffer.byteLength(text), 0) / 1024;
}

/** Imports the two bundles by turns, each time in a new process. */
export async function coldStart(scratch: string, runs: number): Promise<ColdStart> {
  const project = projectOf(bundledApp);
  const { reconcile } = await buildApp(bundledApp);
  const bare = await withEsbuild(() =>
    bundle(project, { entryPoints: [baseline], core: [baseline] }),
  );
  const ownFolder = await writeBundle(reconcile, join(scratch, 'reconcile'));
  const bareFolder = await writeBundle(bare, join(scratch, 'baseline'));
  const times = await repeat(runs, async () => ({
    own: await importMs(ownFolder),
    bare: await importMs(bareFolder),
  }));
  return {
    bundleKiB: loadedKiB(reconcile),
    importMs: times.map((each) => each.own),
    baselineKiB: loadedKiB(bare),
    baselineMs: times.map((each) => each.bare),
  };
}

/** Loads a function's bundle in a new process, and runs `after` there. */
export function importFunction(folder: string, after = ''): Promise<{ stdout: string }> {
  const script = `const began = performance.now(); await import(process.argv[1]); ${after}`;
  const url = pathToFileURL(join(folder, 'index.mjs')).href;
  return promisify(execFile)(process.execPath, ['--input-type=module', '--eval', script, url], {
    env,
  });
}

async function importMs(folder: string): Promise<number> {
  return Number((await importFunction(folder, 'console.log(performance.now() - began)')).stdout);
}
