import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';

/** Starts a program. `output` grows with all that it prints, and `status` resolves when it ends. */
export function start(command, args, { cwd, env }) {
  const child = spawn(command, args, { cwd, env: { ...process.env, ...env } });
  const run = { child, output: '', status: once(child, 'close').then(([status]) => status) };
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (data) => (run.output += data));
  return run;
}

export async function finished(run) {
  return { status: await run.status, output: run.output };
}

function processes() {
  const table = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,stat=,args='], { encoding: 'utf8' });
  return table
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/));
}

export function descendantsOf({ child }) {
  const table = processes();
  const below = (pid) =>
    table.filter(([, parent]) => parent === pid).flatMap(([each]) => [each, ...below(each)]);
  return below(String(child.pid));
}

export function stillRunning(pids) {
  return processes().filter(([pid, , state]) => pids.includes(pid) && !state.startsWith('Z'));
}
