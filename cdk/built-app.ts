import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { FileSystem, Stage } from 'aws-cdk-lib';
import { parse } from 'yaml';
import * as z from 'zod';
import { controllersFile } from '../src/tools/build/optional-controllers.ts';
import { OwnProviders, ownProvidersFile } from '../src/tools/build/own-providers.ts';
import { bundledApp, inPackage } from '../src/tools/build/paths.ts';
import { Place } from './place.ts';
import type { CellProps } from './props.ts';

export type FunctionName = 'reconcile' | 'notify' | 'register' | 'receive';

export interface BuiltApp {
  /** The name of its chart. */
  name: string;
  /** Changes with the controllers' code. */
  revision: string;
  ownProviders: OwnProviders;
  /** Their names. */
  controllers: string[];
  bundleOf(fn: FunctionName): string;
}

const Chart = z.object({ name: z.string() });
/** The folder of the build for some flags, and of that which a chart was copied from. */
const [builds, charts] = [new Map<string, string>(), new Map<string, string>()];

/** Builds an app, and leaves its chart in `cdk.out/charts`, so that it matches the functions. */
export function builtApp(
  home: Place,
  { app = bundledApp, optionalControllers = [] }: CellProps,
): BuiltApp {
  const flags = ['--app', resolve(app), ...optionalControllers.flatMap((name) => ['--with', name])];
  const folder = builds.get(flags.join()) ?? build(home, flags);
  builds.set(flags.join(), folder);

  const { name } = Chart.parse(parse(readFileSync(join(folder, 'chart/Chart.yaml'), 'utf8')));
  const chart = join(Stage.of(home.scope)?.outdir ?? 'cdk.out', 'charts', name);
  if ((charts.get(chart) ?? folder) !== folder) {
    throw home.mistake(
      `Another cell has other controllers, and its chart is named ${name} too. Put one of the two apps in a package of its own, or one of the two cells in a Stage of its own.`,
    );
  }
  charts.set(chart, folder);
  rmSync(chart, { recursive: true, force: true });
  cpSync(join(folder, 'chart'), chart, { recursive: true });
  const bundleOf = (fn: string): string => join(folder, 'bundles', fn);
  const jsonIn = (file: string): unknown => JSON.parse(readFileSync(join(folder, file), 'utf8'));
  return {
    name,
    bundleOf,
    ownProviders: OwnProviders.parse(jsonIn(ownProvidersFile)),
    controllers: z.array(z.string()).parse(jsonIn(controllersFile)),
    revision: FileSystem.fingerprint(bundleOf('reconcile')).slice(0, 16),
  };
}

/** In another process, because a construct cannot wait. */
function build(home: Place, flags: string[]): string {
  const folder = FileSystem.mkdtemp('outrigger-');
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  const args = ['build', ...flags, '--out', folder];
  const { status, stderr, error } = spawnSync(inPackage('bin/outrigger'), args, {
    encoding: 'utf8',
  });
  if (error) throw error;
  if (status !== 0) throw home.mistake(`The app does not build.\n${stderr.trim()}`);
  return folder;
}
