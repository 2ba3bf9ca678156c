import { join } from 'node:path';
import type { BuiltApp } from '../../tools/build/build-app.ts';
import { chartOf, writeChart } from '../../tools/build/chart.ts';
import { fieldOf } from '../../shared/kube/objects.ts';
import { type Site, StackError } from '../site.ts';
import { run } from '../tools.ts';
import type { ControlPlane } from './control-plane.ts';
import { applyCrds, established, installation } from './install.ts';

/** The chart that `outrigger build` would write, and its release in each cluster. */
export class Releases {
  /** The chart's. */
  readonly folder: string;
  readonly #site: Site;
  readonly #watcher: string;

  constructor(site: Site, watcher: string) {
    this.folder = join(site.workspace.state, 'chart');
    this.#site = site;
    this.#watcher = watcher;
  }

  async writeChart(app: BuiltApp): Promise<void> {
    const files = await chartOf({ name: installation.name, app, watcher: this.#watcher });
    await writeChart(files, this.folder);
  }

  /** Installs the chart, or replaces all the values of its release. */
  async install(plane: ControlPlane, app: BuiltApp, values: object): Promise<void> {
    const { workspace, signal } = this.#site;
    const file = await workspace.write(`${plane.name}-values.json`, JSON.stringify(values));
    try {
      await this.#helm(
        plane,
        '--install',
        '--create-namespace',
        '--history-max=2',
        `--values=${quotedForHelm(file)}`,
      );
    } catch (error) {
      // If a CRD is at fault, this has the clearer word.
      await this.check(plane, app);
      throw error;
    }
    await established(plane.transport, app, signal);
  }

  /** Throws if the server would refuse one of the CRDs, and changes nothing. */
  check(plane: ControlPlane, app: BuiltApp): Promise<void> {
    return applyCrds(plane.transport, app, this.#site.signal, 'All');
  }

  /** Keeps the values, the user's too. */
  async upgrade(plane: ControlPlane, app: BuiltApp): Promise<void> {
    // Helm reads its whole history at each upgrade, and every revision holds the watcher's code.
    await this.#helm(plane, '--reuse-values', '--history-max=2');
    await established(plane.transport, app, this.#site.signal);
  }

  async #helm(plane: ControlPlane, ...flags: string[]): Promise<void> {
    const { tools, workspace, signal } = this.#site;
    const args = [
      ...['upgrade', installation.name, this.folder, `--namespace=${installation.namespace}`],
      // The server validates anyway. What `--crds` or kubectl has put in the way gives way.
      ...['--disable-openapi-validation', '--take-ownership', '--force-conflicts', ...flags],
    ];
    const env = { HOME: workspace.state, KUBECONFIG: plane.kubeconfig, GOGC: '400' };
    await run(join(tools, 'helm'), args, { env, signal }).catch((error: unknown) => {
      signal.throwIfAborted();
      const why = String(fieldOf(error, 'stderr')).trim() || String(error);
      throw new StackError(`helm cannot install the chart in ${plane.name}.\n${why}`);
    });
  }
}

/** Helm reads the flag as a line of CSV. */
function quotedForHelm(path: string): string {
  return `"${path.replaceAll('"', '""')}"`;
}
