// Written by `npm run bench:publish`.
import type { EventName, Units } from './units.ts';

export const measured: Record<EventName, Units> = {
  heartbeat: {
    fifoRequests: 3,
    invocations: 1,
    ledgerReads: 4,
    ledgerWrites: 1,
    logBytes: 259,
    cpuSeconds: 0.01,
  },
  change: {
    standardRequests: 12,
    invocations: 4,
    ledgerReads: 9,
    ledgerWrites: 1,
    logBytes: 536,
    cpuSeconds: 0.015,
  },
  delivery: {
    invocations: 1,
    ledgerReads: 2.03,
    fifoRequests: 3,
    ledgerWrites: 5,
    backendCalls: 1.03,
    logBytes: 1650,
    cpuSeconds: 0.0303,
  },
  otherChange: {},
  checkRound: {
    fifoRequests: 3,
    invocations: 2,
    ledgerReads: 13.2,
    backendCalls: 1.17,
    ledgerWrites: 2,
    standardRequests: 3,
    logBytes: 309,
    cpuSeconds: 0.0533,
  },
  resync: {
    fifoRequests: 0.2,
    invocations: 0.08,
    ledgerReads: 0.605,
    ledgerWrites: 0.06,
    backendCalls: 0.01,
    logBytes: 5.7,
    cpuSeconds: 0.0041,
  },
};
