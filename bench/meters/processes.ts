// Linux only: all of this is read from /proc.
import { readFileSync } from 'node:fs';
import { growth, tallyOf, type Tally } from './tally.ts';

const ticksPerSecond = 100;

/** The first that matches a command line names its process. Any other program is the peer. */
const roles = {
  'kube-apiserver': /kube-apiserver\0/,
  'kube-controller-manager': /kube-controller-manager\0/,
  etcd: /etcd\0/,
  moto: /moto\.server/,
  fauxqs: /serve\.ts\0sqs/,
  dynalite: /serve\.ts\0dynamodb/,
  reconcile: /bundles\/reconcile/,
  notify: /bundles\/notify/,
  standalone: /\/pod-.*\.br\0/,
  watcher: /\/pod-/,
};

const read = (pid: number, file: string): string => readFileSync(`/proc/${pid}/${file}`, 'utf8');

function roleOf(pid: number): string {
  if (pid === process.pid) return 'benchmark';
  const command = read(pid, 'cmdline');
  return Object.entries(roles).find(([, pattern]) => pattern.test(command))?.[0] ?? 'peer';
}

function cpuSecondsOf(pid: number): number {
  const [user, system] = read(pid, 'stat').replace(/.*\) /s, '').split(' ').slice(11, 13);
  return (Number(user) + Number(system)) / ticksPerSecond;
}

function cpuByProcess(): Tally {
  const children = read(process.pid, `task/${process.pid}/children`).split(' ').filter(Boolean);
  const pids = [process.pid, ...children.map(Number)];
  return tallyOf(
    pids.flatMap((pid) => {
      try {
        return [[`${roleOf(pid)}/${pid}`, cpuSecondsOf(pid)] as const];
      } catch {
        // It has ended since it was listed.
        return [];
      }
    }),
  );
}

/** Returns what tells the CPU seconds since now, of this process and its children, by role. */
export function startCpuMeter(): () => Tally {
  const before = cpuByProcess();
  return () => {
    const spent = Object.entries(growth(before, cpuByProcess()));
    return tallyOf(spent.map(([id, seconds]) => [id.replace(/\/\d+$/, ''), seconds]));
  };
}

export function peakResidentMiB(pid: number): number {
  return Number(/^VmHWM:\s*(\d+) kB/m.exec(read(pid, 'status'))?.[1]) / 1024;
}
