import type { Contender } from './contenders/contender.ts';
import type { Busy } from './workloads/busy.ts';
import type { ColdStart } from './workloads/cold-start.ts';
import type { EventUnits } from './workloads/events.ts';
import type { FirstSync } from './workloads/first-sync.ts';
import type { Neighbours } from './workloads/neighbours.ts';
import type { Rest } from './workloads/rest.ts';
import type { FanOut } from './workloads/rotation.ts';
import type { WatcherMemory } from './workloads/watcher.ts';

export const folder = '.outrigger/bench';
export const resultsFile = `${folder}/results.json`;

export type ByContender<T> = Partial<Record<Contender, T>>;

/** With a delay on every call. */
export interface Distant {
  firstSync: FirstSync;
  latencyMs: number[];
}

/** All that one run has measured. What is optional, a quick run leaves out. */
export interface Results {
  machine: string;
  coldStart: ColdStart;
  firstSync: ByContender<FirstSync[]>;
  latency: ByContender<number[][]>;
  fanOut: ByContender<FanOut[]>;
  rest: ByContender<Rest>;
  watcher: WatcherMemory[];
  neighbours: Neighbours;
  churnInvocations: number;
  burstReconciles: number;
  distant: ByContender<Distant>;
  largeSync?: FirstSync;
  busy?: Busy;
  /** Its peak, once it has started among the objects of `largeSync` and reconciled them all. */
  standaloneMiB?: number;
  events?: EventUnits;
}
