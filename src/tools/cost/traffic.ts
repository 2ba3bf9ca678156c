import { mostClustersInCell } from '../build/infrastructure.ts';
import { Settings } from '../../shared/runtime/settings.ts';
import { WatcherSettings } from '../../watcher/settings.ts';
import { measured } from './measured.ts';
import { hoursInMonth, type Network } from './prices.ts';
import { unitNames, type EventName, type Units } from './units.ts';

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
/** Of a round and of an audit. */
const sizeMeasured = 100;
/** Assumed: the rounds of so many clusters ask about a source before any has left its answer for the rest. */
const askersOfSource = 3;
/** A read unit is 8 KB of what may lag, and a write unit 1 KB. */
const confirmationsInUnit = { read: 900, write: 110 };

const settings = Settings.parse({});

export const cellsOf = ({ clusters }: Fleet): number => Math.ceil(clusters / mostClustersInCell);

/** Each object reads a source, and each source is read. */
export const readsOf = ({ objects, sources }: Fleet): number => Math.max(objects, sources);

/** How many events of one kind a month brings, and what one uses in this fleet. */
interface Traffic {
  count: number;
  each: Units;
}

export function trafficOf(fleet: Fleet): Record<EventName, Traffic> {
  const { clusters, objects, sources } = fleet;
  const days = hoursInMonth / 24;
  const [cells, reads] = [cellsOf(fleet), readsOf(fleet)];
  // A reconcile reads all its object's sources.
  const reconcileOf = (units: Units): Units =>
    scaled(units, ['backendCalls', 'ledgerWrites'], reads / objects);
  return {
    heartbeat: {
      count: (clusters * secondsInMonth) / settings.heartbeatSeconds,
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
    checkRound: checksOf(fleet),
    resync: auditsOf(fleet, reconcileOf(measured.delivery)),
    otherChange: { count: fleet.otherChangesPerDay * days, each: measured.otherChange },
  };
}

/** Each cluster has one round. An event is one invocation's part of it. */
function checksOf(fleet: Fleet): Traffic {
  const { clusters, objects, sources, backends } = fleet;
  const [cells, reads] = [cellsOf(fleet), readsOf(fleet)];
  const inCluster = Math.min(sources, reads / clusters);
  const parts = Math.ceil(inCluster / (settings.checkPageSize * settings.checkPagesAtOnce));
  const size = inCluster / parts / sizeMeasured;
  const each = scaled(measured.checkRound, ['ledgerReads', 'cpuSeconds'], Math.max(1, size));

  // As if no namespace might read another's keys, each backend's are listed apart. Each round asks once itself.
  const asked = Math.min(clusters * inCluster, cells * sources * askersOfSource);
  const keys = Math.ceil(Math.min(sources, reads / Math.min(backends, objects)));
  const calls = keys < fewestListed ? asked : (asked / keys) * Math.ceil(keys / keysInListing);
  const count = clusters * parts;
  const sharing = {
    backendCalls: ((measured.checkRound.backendCalls ?? 0) * (calls + clusters)) / count,
    ledgerReads: (each.ledgerReads ?? 0) + asked / cells / confirmationsInUnit.read,
    ledgerWrites: (each.ledgerWrites ?? 0) + asked / count / confirmationsInUnit.write,
  };
  return { count: count * hoursInMonth, each: { ...each, ...sharing } };
}

/** An event is one page. It also stands for its share of the reconciles that keep rows from expiring. */
function auditsOf(fleet: Fleet, reconcile: Units): Traffic {
  const { clusters, objects, backends } = fleet;
  const inCluster = (objects + backends) / clusters;
  const pages = Math.ceil(inCluster / settings.auditPageSize);
  const { resyncSeconds } = WatcherSettings.parse({});
  const page = scaled(
    times(measured.resync, sizeMeasured),
    ['ledgerReads', 'cpuSeconds'],
    Math.max(1, inCluster / pages / sizeMeasured),
  );
  const renewals = (inCluster / pages) * (resyncSeconds / (settings.dependencyLifetimeSeconds / 2));
  return {
    count: (clusters * pages * secondsInMonth) / resyncSeconds,
    each: plus(page, times(reconcile, renewals)),
  };
}

const times = (units: Units, factor: number): Units => scaled(units, unitNames, factor);

function plus(some: Units, more: Units): Units {
  return Object.fromEntries(unitNames.map((unit) => [unit, (some[unit] ?? 0) + (more[unit] ?? 0)]));
}

function scaled(units: Units, which: readonly (keyof Units)[], factor: number): Units {
  const changed = which.map((unit) => [unit, (units[unit] ?? 0) * factor] as const);
  return { ...units, ...Object.fromEntries(changed) };
}
