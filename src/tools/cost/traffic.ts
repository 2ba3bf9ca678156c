import { mostClustersInCell } from '../build/infrastructure.ts';
import { Settings } from '../../shared/runtime/settings.ts';
import { WatcherSettings } from '../../watcher/settings.ts';
import { measured } from './measured.ts';
import { hoursInMonth, type Network } from './prices.ts';
import type { EventName, Units } from './units.ts';

/** Every number is of the whole fleet. */
export interface Fleet {
  clusters: number;
  objects: number;
  sources: number;
  changesPerDay: number;
  backends: number;
  /** Of the other objects that a watcher follows: Secrets, ConfigMaps, ServiceAccounts. */
  otherChangesPerDay: number;
  network: Network;
}

export const secondsInMonth = hoursInMonth * 3600;

const keysInListing = 100;
/** A backend with fewer keys asks for each. */
const fewestListed = 3;
const clustersMeasured = 2;

export const cellsOf = ({ clusters }: Fleet): number => Math.ceil(clusters / mostClustersInCell);

/** Each object reads a source, and each source is read. */
export const readsOf = ({ objects, sources }: Fleet): number => Math.max(objects, sources);

/** How many events of each kind a month brings, and what one uses in this fleet. */
export function trafficOf(fleet: Fleet): Record<EventName, { count: number; each: Units }> {
  const { clusters, objects, sources, backends } = fleet;
  const days = hoursInMonth / 24;
  const [cells, reads] = [cellsOf(fleet), readsOf(fleet)];
  const keys = Math.ceil(Math.min(sources, reads / backends));
  // A reconcile reads all its object's sources.
  const reconcileOf = (units: Units): Units =>
    scaled(units, ['backendCalls', 'ledgerWrites'], reads / objects);
  return {
    heartbeat: {
      count: (clusters * secondsInMonth) / Settings.parse({}).heartbeatSeconds,
      each: measured.heartbeat,
    },
    // Every cell hears of it, and looks for readers in each of its clusters.
    change: {
      count: cells * fleet.changesPerDay * days,
      each: scaled(
        measured.change,
        ['ledgerReads', 'cpuSeconds'],
        clusters / cells / clustersMeasured,
      ),
    },
    delivery: {
      count: (fleet.changesPerDay * days * reads) / sources,
      each: reconcileOf(measured.delivery),
    },
    checkRound: {
      count: Math.min(backends, objects) * Math.ceil(keys / keysInListing) * hoursInMonth,
      each: scaled(measured.checkRound, ['backendCalls'], keys < fewestListed ? keys : 1),
    },
    resync: {
      count: ((objects + backends) * secondsInMonth) / WatcherSettings.parse({}).resyncSeconds,
      each: reconcileOf(measured.resync),
    },
    otherChange: { count: fleet.otherChangesPerDay * days, each: measured.otherChange },
  };
}

function scaled(units: Units, which: (keyof Units)[], factor: number): Units {
  const changed = which.map((unit) => [unit, (units[unit] ?? 0) * factor] as const);
  return { ...units, ...Object.fromEntries(changed) };
}
