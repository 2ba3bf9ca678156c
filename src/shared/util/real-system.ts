import { randomUUID } from 'node:crypto';
import type { Clock, Random } from './system.ts';

export const systemClock: Clock = {
  now: () => Date.now(),
  after(ms, callback) {
    const timer = setTimeout(callback, ms);
    return () => clearTimeout(timer);
  },
};

export const systemRandom: Random = { fraction: () => Math.random(), id: () => randomUUID() };
