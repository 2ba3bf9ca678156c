// Written by `npm run bench:publish`.
import type { EventName, Units } from './units.ts';

export const measured: Record<EventName, Units> = {
  heartbeat: {
    fifoRequests: 3,
    invocations: 1,
    ledgerReads: 5,
    ledgerWrites: 1,
    logBytes: 259,
    cpuSeconds: 0.02,
  },
  change: {
    standardRequests: 12,
    invocations: 4,
    ledgerReads: 9,
    ledgerWrites: 1,
    logBytes: 607,
    cpuSeconds: 0.0203,
  },
  delivery: {
    invocations: 1,
    ledgerReads: 2.03,
    fifoRequests: 3,
    ledgerWrites: 5,
    backendCalls: 1.03,
    logBytes: 1798,
    cpuSeconds: 0.04,
  },
  otherChange: { cpuSeconds: 0.001 },
  checkRound: {
    standardRequests: 3,
    invocations: 2,
    ledgerReads: 13,
    fifoRequests: 3,
    backendCalls: 1,
    ledgerWrites: 2,
    logBytes: 383,
    cpuSeconds: 0.05,
  },
  resync: {
    fifoRequests: 0.23,
    invocations: 0.09,
    ledgerReads: 0.665,
    backendCalls: 0.02,
    ledgerWrites: 0.07,
    logBytes: 9.03,
    cpuSeconds: 0.0075,
  },
};
