import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildApp, buildWithController } from '../../src/tools/build/build-app.ts';
import { commonBundles } from '../../src/tools/build/bundling/bundles.ts';
import { bundledApp } from '../../src/tools/build/paths.ts';

/** Through a file, as test files share no memory. Two workers may both make it, so it lands whole. */
async function oncePerRun(name, make) {
  const file = join(process.env.OUTRIGGER_TEST_SCRATCH, encodeURIComponent(name));
  if (!existsSync(file)) {
    writeFileSync(`${file}.${process.pid}`, JSON.stringify(await make()));
    renameSync(`${file}.${process.pid}`, file);
  }
  return JSON.parse(readFileSync(file, 'utf8'));
}

export async function built(file = bundledApp, withController = false) {
  const [app, common] = await Promise.all([
    oncePerRun(file, () => (withController ? buildWithController : buildApp)(file)),
    oncePerRun('common', commonBundles),
  ]);
  return { app, common };
}
