import { EventEmitter, once } from 'node:events';
import { context, type Plugin } from 'esbuild';
import { compilerOptions, kitImports, withEsbuild } from './esbuild.ts';
import { projectOf } from './project.ts';

/** Resolves once a file has changed since the last call. Many changes count as one. */
export type NextSave = (signal: AbortSignal) => Promise<void>;

/**
 * Watches the app's file and all that it imports, for as long as the work lasts. esbuild does the
 * watching, as it also knows the files that a broken build looked for and did not find.
 */
export function watchApp(appFile: string, work: (next: NextSave) => Promise<void>): Promise<void> {
  const builds = new EventEmitter();
  const notifier: Plugin = {
    name: 'notifier',
    setup(build) {
      build.onResolve({ filter: kitImports }, () => ({ external: true }));
      build.onEnd(() => void builds.emit('end'));
    },
  };
  const entryPoints = [projectOf(appFile).appFile];
  return withEsbuild(async () => {
    const watcher = await context({ ...compilerOptions, entryPoints, plugins: [notifier] });
    await Promise.all([once(builds, 'end'), watcher.watch()]);
    let isSaved = false;
    builds.on('end', () => (isSaved = true));
    await work(async (signal) => {
      if (!isSaved) await once(builds, 'end', { signal });
      isSaved = false;
    });
  });
}
