import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { UserError } from '../errors.ts';
import type { OptionalController } from '../optional-controllers.ts';
import { inPackage, packageRoot } from '../paths.ts';

/** Where an app's source is. */
export interface Project {
  appFile: string;
  /** The nearest folder with a `package.json`, or else the app's own. */
  root: string;
  /** To run beside the app's own. */
  optional?: readonly OptionalController[];
  /** Its own providers have some, so `notify` needs the app. */
  hasChangeEvents?: boolean;
}

export function projectOf(file: string): Project {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) {
    throw new UserError(`There is no file ${file}. Name the app's file with --app.`);
  }
  // esbuild follows links, and its paths are compared with these.
  const appFile = realpathSync(resolve(file));
  return { appFile, root: nearestPackage(dirname(appFile)) ?? dirname(appFile) };
}

function nearestPackage(folder: string): string | undefined {
  if (existsSync(join(folder, 'package.json'))) return folder;
  return dirname(folder) === folder ? undefined : nearestPackage(dirname(folder));
}

const codeFolders = ['src/', 'functions/', 'dist/'].map(inPackage);

/** What a stack trace calls a file. It is the same wherever the app and its packages are. */
export function sourceName({ root }: Project, file: string): string {
  const packages = file.lastIndexOf('/node_modules/');
  if (packages >= 0) return file.slice(packages + 1);
  const isOurs = root !== packageRoot && codeFolders.some((folder) => file.startsWith(folder));
  return isOurs ? `node_modules/outrigger/${relative(packageRoot, file)}` : relative(root, file);
}

/** The frames of a stack that are in the user's own files. */
export function ownFrames(frames: readonly string[]): string[] {
  return frames.filter((frame) =>
    /^at (?!.*\b(node_modules\/|node:|file:)).*:\d+:\d+$/.test(frame),
  );
}
