// Written by `npm run bench:publish`.
import type { EventName, Units } from './units.ts';

export const measured: Record<EventName, Units> = {
  heartbeat: {
    fifoRequests: 3,
    invocations: 1,
    ledgerReads: 4.5,
    ledgerWrites: 2,
    standardRequests: 0.5,
    logBytes: 259,
    cpuSeconds: 0.005,
  },
  change: {
    standardRequests: 12,
    invocations: 4,
    ledgerReads: 9,
    ledgerWrites: 0.933,
    logBytes: 536,
    cpuSeconds: 0.0133,
  },
  delivery: {
    invocations: 1,
    ledgerReads: 2.2,
    fifoRequests: 3,
    ledgerWrites: 5,
    backendCalls: 1.03,
    logBytes: 1650,
    cpuSeconds: 0.0393,
  },
  otherChange: { cpuSeconds: 0.000333 },
  checkRound: {
    standardRequests: 2.83,
    invocations: 2,
    ledgerReads: 23,
    fifoRequests: 3,
    backendCalls: 1,
    ledgerWrites: 1.67,
    logBytes: 309,
    cpuSeconds: 0.04,
  },
  resync: {
    fifoRequests: 0.77,
    invocations: 0.35,
    ledgerReads: 1.24,
    ledgerWrites: 0.06,
    backendCalls: 0.01,
    logBytes: 5.7,
    cpuSeconds: 0.0048,
  },
};
