import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from '@jest/globals';
import { freePort } from '../../../src/local/ports.ts';

test('a port that a stack has chosen but not opened goes to no other stack, and to no outgoing connection', async () => {
  const script = `
    const { freePort } = await import('./src/local/ports.ts');
    console.log(JSON.stringify(await Array.fromAsync({ length: 300 }, freePort)));`;
  const own = await Array.fromAsync({ length: 300 }, freePort);
  const { stdout } = await promisify(execFile)(process.execPath, ['--eval', script]);
  const all = new Set([...own, ...JSON.parse(stdout)]);
  expect(all.size).toBe(600);
  expect(Math.max(...all)).toBeLessThan(32_768);
});
