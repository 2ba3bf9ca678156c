import { mkdir, readFile, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { errorName } from '../shared/util/errors.ts';
import { shellQuoted } from './shell.ts';

/** The folder of one running stack. Only its logs outlast the stack. */
export class Workspace {
  readonly dir: string;
  readonly logs: string;
  readonly state: string;
  readonly envFile: string;

  private constructor(dir: string) {
    this.dir = dir;
    this.logs = join(dir, 'logs');
    this.state = join(dir, 'state');
    this.envFile = join(dir, 'env');
  }

  /** Takes `local` under the root or, while other stacks run, `local-2`, `local-3` and so on. */
  static async claim(root: string): Promise<Workspace> {
    for (let number = 1; ; number++) {
      const workspace = new Workspace(join(root, number === 1 ? 'local' : `local-${number}`));
      if (await workspace.#lock()) return workspace;
    }
  }

  logOf(component: string): string {
    return join(this.logs, `${component}.log`);
  }

  /** Writes a file that only this user can read, and returns its path. */
  async write(name: string, content: string): Promise<string> {
    const path = join(this.state, name);
    await writeFile(path, content, { mode: 0o600 });
    return path;
  }

  /** Returns a folder with these programs and no others, so that it shadows nothing on a PATH. */
  async link(programs: Record<string, string>): Promise<string> {
    const bin = join(this.state, 'bin');
    await mkdir(bin);
    for (const [name, target] of Object.entries(programs)) await symlink(target, join(bin, name));
    return bin;
  }

  /** The file appears whole: scripts wait for it to know that the stack is ready. */
  async publish(env: Record<string, string>): Promise<void> {
    const lines = Object.entries(env).map(
      ([name, value]) => `export ${name}=${shellQuoted(value)}\n`,
    );
    await rename(await this.write('env', lines.join('')), this.envFile);
  }

  async release(): Promise<void> {
    await removeAll(this.envFile, this.state);
    await removeAll(join(this.dir, 'pid'));
  }

  async #lock(): Promise<boolean> {
    const pidFile = join(this.dir, 'pid');
    await mkdir(this.dir, { recursive: true });
    const holder = Number(await readFile(pidFile, 'utf8').catch(() => ''));
    if (holder > 0 && !isRunning(holder)) await removeAll(pidFile);
    try {
      await writeFile(pidFile, String(process.pid), { flag: 'wx' });
    } catch (error) {
      if (errorName(error) === 'EEXIST') return false;
      throw error;
    }
    await removeAll(this.envFile, this.state, this.logs);
    await Promise.all([mkdir(this.logs), mkdir(this.state, { mode: 0o700 })]);
    return true;
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorName(error) === 'EPERM';
  }
}

async function removeAll(...paths: string[]): Promise<void> {
  await Promise.all(paths.map((path) => rm(path, { recursive: true, force: true })));
}
