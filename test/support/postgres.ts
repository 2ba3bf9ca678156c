import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmod, chown, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { freePort } from '../../src/local/ports.ts';
import { ensurePackages } from '../../src/local/tools.ts';
import { eventually } from './eventually.ts';

const run = promisify(execFile);

/** PostgreSQL will not run as root, and nobody else can enter root's home. */
const nobody = process.getuid() === 0 ? { uid: 65_534, gid: 65_534 } : undefined;

export async function startPostgres() {
  const cache = nobody && join(tmpdir(), 'outrigger-postgres');
  const bin = await ensurePackages(['postgresql=17'], () => undefined, undefined, cache);
  const folder = await mkdtemp(join(tmpdir(), 'outrigger-database-'));
  if (nobody) {
    await chmod(join(await realpath(bin), '../..'), 0o755);
    await chown(folder, nobody.uid, nobody.gid);
  }
  const [port, password] = [await freePort(), crypto.randomUUID()];
  const options = { ...nobody, cwd: folder, env: {} };
  await writeFile(join(folder, 'password'), password);
  const settings = ['--username=admin', '--pwfile=password', '--auth=scram-sha-256', '--no-sync'];
  await run(join(bin, 'initdb'), ['data', ...settings], options);
  const server = spawn(
    join(bin, 'postgres'),
    ['-D', 'data', '-F', '-h', '127.0.0.1', '-p', String(port), '-k', ''],
    { ...options, stdio: 'ignore' },
  );
  const admin = { username: 'admin', password };

  /** Logs in anew, and gives the rows. */
  async function query(sql, { username, password } = admin) {
    const env = {
      PGHOST: '127.0.0.1',
      PGPORT: String(port),
      PGUSER: username,
      PGPASSWORD: password,
    };
    const { stdout } = await run(join(bin, 'psql'), ['-XAtw', '-c', sql, 'postgres'], { env });
    return stdout.split('\n').filter(Boolean);
  }

  await eventually(() => query('select 1'));
  return {
    port,
    admin,
    query,
    async stop() {
      server.kill('SIGQUIT');
      await once(server, 'exit');
      await rm(folder, { recursive: true });
    },
  };
}
