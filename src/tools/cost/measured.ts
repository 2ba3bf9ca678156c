// Written by `npm run bench:publish`.
import type { EventName, Units } from './units.ts';

export const measured: Record<EventName, Units> = {
  heartbeat: {
    fifoRequests: 3,
    invocations: 1,
    ledgerReads: 4.5,
    ledgerWrites: 1,
    logBytes: 259,
    cpuSeconds: 0.025,
  },
  change: {
    standardRequests: 10.3,
    invocations: 3.13,
    ledgerReads: 12,
    logBytes: 1072,
    cpuSeconds: 0.025,
  },
  delivery: {
    standardRequests: 0.4,
    invocations: 4.73,
    ledgerReads: 11.6,
    fifoRequests: 13.6,
    ledgerWrites: 11.7,
    backendCalls: 1.03,
    logBytes: 1649,
    cpuSeconds: 0.0553,
  },
  otherChange: { fifoRequests: 3, invocations: 1, ledgerReads: 4, cpuSeconds: 0.00667 },
  checkRound: {
    standardRequests: 3,
    invocations: 2,
    ledgerReads: 25,
    fifoRequests: 3,
    backendCalls: 1.17,
    ledgerWrites: 3,
    logBytes: 848,
    cpuSeconds: 0.0483,
  },
  resync: {
    fifoRequests: 1.11,
    invocations: 0.48,
    ledgerReads: 1.61,
    ledgerWrites: 10.3,
    backendCalls: 1.01,
    standardRequests: 0.09,
    logBytes: 523,
    cpuSeconds: 0.0125,
  },
};
