import { existsSync } from 'node:fs';
import { glob, readdir, readFile, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { brotliCompressSync, constants, gzipSync } from 'node:zlib';
import { Document, isMap, parseDocument, visit } from 'yaml';
import { yamlSafeJson } from '../../shared/kube/client.ts';
import { fieldOf } from '../../shared/kube/objects.ts';
import type { Description } from './describe.ts';
import { UserError } from './errors.ts';
import { inPackage, type Files, writeFiles } from './paths.ts';

export interface ChartParts {
  name: string;
  app: Description & { controller?: { code: string } };
  /** The watcher's code. */
  watcher: string;
}

const accessFile = 'generated/app.yaml';
const watcherFile = 'generated/watcher.mjs';
const codeFolder = 'charts/code';
const codeFile = `${codeFolder}/controller.mjs.br.base64`;

/** Helm keeps a release in one Secret, of 1024 KiB. The rest is for the Roles of 100 namespaces. */
const maxReleaseKiB = 950;

/** The package's own chart, with an app's data and the watcher's code in it. */
export async function chartOf({ name, app, watcher }: ChartParts): Promise<Files> {
  const source = inPackage('chart');
  const files: Files = { ...generatedFiles(app), [watcherFile]: watcher };
  for await (const path of glob(['*.*', 'templates/*'], { cwd: source })) {
    files[path] = await readFile(join(source, path), 'utf8');
  }
  const manifest = parseDocument(files['Chart.yaml'] ?? '', { compat: 'yaml-1.1' });
  manifest.set('name', name);
  files['Chart.yaml'] = String(manifest);

  const kib = releaseKiB(files);
  if (kib <= maxReleaseKiB)
    return { ...files, ...(app.controller && codeChart(files, app.controller.code)) };
  throw new UserError(
    `With the app's CRDs, a Helm release would take ${kib} KiB, and has room for ${maxReleaseKiB}. Shorten their descriptions, make large embedded schemas z.unknown(), or split the app in two.`,
  );
}

/** The app's code, in a subchart, as Helm stores no subchart's files. Nothing, if a release could not hold it even once. */
function codeChart(files: Files, code: string): Files {
  const params = { [constants.BROTLI_PARAM_QUALITY]: 9 };
  const text = brotliCompressSync(code, { params }).toString('base64');
  if (releaseKiB(files, { [watcherFile]: text }) > maxReleaseKiB) return {};
  const manifest = "apiVersion: v2\nname: code\ndescription: The app's own code\nversion: 0.1.0\n";
  return { [`${codeFolder}/Chart.yaml`]: manifest, [codeFile]: text };
}

export const hasControllerCode = (files: Files): boolean => codeFile in files;

/** All that the templates know of an app. */
export function generatedFiles({ crds, installs, access }: Description): Files {
  // Helm reads YAML 1.1, in which a bare `on` or `no` is a boolean.
  const document = new Document(access, { compat: 'yaml-1.1', aliasDuplicateObjects: false });
  document.commentBefore = " Generated from the app's controllers.";
  visit(document, {
    Seq(_, { items }) {
      for (const item of items) if (isMap(item)) item.flow = true;
    },
  });
  const specs = crds.map((crd): [string, string] => [
    `generated/crds/${crd.metadata.name}.json`,
    `${yamlSafeJson(fieldOf(crd, 'spec'))}\n`,
  ]);
  const others = installs.map((object, index): [string, string] => [
    `generated/installs/${index}.json`,
    `${yamlSafeJson(object)}\n`,
  ]);
  return {
    [accessFile]: document.toString({ lineWidth: 0 }),
    ...Object.fromEntries([...specs, ...others]),
  };
}

/** Replaces a chart that was written here before, and no other. Returns the folder. */
export async function writeChart(files: Files, folder: string): Promise<string> {
  const isTaken = existsSync(folder) && (await readdir(folder)).length > 0;
  if (isTaken && !existsSync(join(folder, accessFile))) {
    throw new UserError(`${folder} is not a chart of Outrigger's. Name another folder with --out.`);
  }
  for (const part of new Set([...Object.keys(files).map(dirname), codeFolder])) {
    if (part !== '.') await rm(join(folder, part), { recursive: true, force: true });
  }
  return writeFiles(files, folder);
}

/** A release holds each file in base64 and again as rendered, all gzipped and in base64 once more. */
export function releaseKiB(files: Files, renderedAs: Files = {}): number {
  const stored = Object.values(files).map((text) => Buffer.from(text).toString('base64'));
  const rendered = Object.values({ ...files, ...renderedAs }).map((text) => JSON.stringify(text));
  const release = gzipSync(JSON.stringify([stored, rendered]));
  return Math.ceil(release.toString('base64').length / 1024);
}
