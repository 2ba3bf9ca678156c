import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { ensureTools } from '../../src/local/tools.ts';
import { start } from '../support/programs/command.ts';

let cwd;
let started;

beforeEach(() => {
  cwd = mkdtempSync(join(tmpdir(), "outrigger it's "));
  started = [];
});
afterEach(async () => {
  for (const { child } of started) child.kill('SIGTERM');
  await Promise.all(started.map(({ status }) => status));
  rmSync(cwd, { recursive: true });
});

function outrigger(args, env = {}, command = resolve('bin/outrigger')) {
  const run = start(command, args, { cwd, env });
  started.push(run);
  return run;
}

test('a component that does not start is named, with its cause and its log', async () => {
  const tools = await ensureTools(() => undefined);
  const broken = join(cwd, 'cache', basename(dirname(tools)), 'bin');
  mkdirSync(broken, { recursive: true });
  for (const program of ['openssl', 'python', 'vault', 'consul'])
    symlinkSync(join(tools, program), join(broken, program));
  writeFileSync(join(broken, 'etcd'), '#!/bin/sh\necho "no space left on device"\nexit 3\n', {
    mode: 0o755,
  });

  const run = outrigger(['local'], { OUTRIGGER_CACHE: join(cwd, 'cache') });
  expect(await run.status).toBe(1);
  expect(run.output).toMatch(
    /etcd did not start: it exited with status 3.\n +no space left on device\nSee .*logs\/etcd.log/,
  );
});

test('without micromamba, it says how to get it', async () => {
  const env = { OUTRIGGER_CACHE: join(cwd, 'cache'), PATH: cwd };
  const run = outrigger([resolve('src/cli/main.ts'), 'local'], env, process.execPath);
  expect(await run.status).toBe(1);
  expect(run.output).toMatch(/micromamba is needed.*\nGet it from https:/);
});
