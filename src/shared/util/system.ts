import { randomUUID } from 'node:crypto';
/** What the watcher and the runtime need of the machine. It is passed in, so it can be simulated. */
export interface System {
  clock: Clock;
  random: Random;
  log: Log;
}

export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number;
  /** Calls back once, after a delay. Returns a function that cancels the call. */
  after(ms: number, callback: () => void): () => void;
}

export interface Random {
  /** A number from 0 up to, but not including, 1. */
  fraction(): number;
  /** A string that never repeats. */
  id(): string;
}

type Scalar = string | number | boolean | undefined;
export type LogFields = Record<string, Scalar | string[] | Record<string, Scalar>[]>;

export type Log = Record<'info' | 'warn' | 'error', (message: string, fields?: LogFields) => void>;

const silence = (): void => undefined;
export const silentLog: Log = { info: silence, warn: silence, error: silence };

export function withFields(log: Log, common: LogFields): Log {
  return {
    info: (message, fields) => log.info(message, { ...common, ...fields }),
    warn: (message, fields) => log.warn(message, { ...common, ...fields }),
    error: (message, fields) => log.error(message, { ...common, ...fields }),
  };
}

export const systemClock: Clock = {
  now: () => Date.now(),
  after(ms, callback) {
    const timer = setTimeout(callback, ms);
    return () => clearTimeout(timer);
  },
};

export const systemRandom: Random = { fraction: () => Math.random(), id: () => randomUUID() };
