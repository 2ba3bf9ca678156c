// A program opens its port seconds after it was chosen, and again after a restart. Nothing may take it meanwhile.
import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import getPort from 'get-port';
import { loopback, StackError } from './site.ts';

/** Below 32768, where the ports that Linux gives to outgoing connections begin. */
const [first, count] = [20_000, 6000];
const mostTries = 100;

/** Keeps other stacks off a port until this process ends. The lock is a UDP port of another range, as Consul uses UDP on its own. */
async function reserve(port: number): Promise<boolean> {
  const lock = createSocket('udp4')
    .bind(port + count, loopback)
    .unref();
  try {
    await once(lock, 'listening');
    return true;
  } catch {
    lock.close();
    return false;
  }
}

export async function freePort(): Promise<number> {
  for (let tries = 0; tries < mostTries; tries++) {
    const port = first + randomInt(count);
    if ((await reserve(port)) && (await getPort({ host: loopback, port })) === port) return port;
  }
  throw new StackError(`Found no free port from ${first} to ${first + count - 1} on ${loopback}.`);
}
