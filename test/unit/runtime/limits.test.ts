import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from '@jest/globals';
import { ConfigMap } from 'outrigger/kinds';
import { applySet } from '../../../src/shared/apply/apply-set.ts';
import { fanOut } from '../../../src/shared/runtime/dependencies/fan-out.ts';
import { Settings } from '../../../src/shared/runtime/settings.ts';

test('far past each limit, the refusal comes within a minute and 192 MB, and names the limit', async () => {
  const { stdout } = await promisify(execFile)(
    process.execPath,
    [
      '--max-old-space-size=192',
      '--conditions=outrigger-source',
      'test/unit/runtime/limits/exceed.ts',
    ],
    { timeout: 60_000 },
  );
  const saying = (pattern) => expect.stringMatching(pattern);
  expect(JSON.parse(stdout)).toEqual({
    data: saying(/data.*500/s),
    dataFrom: saying(/dataFrom.*500/s),
    rewrites: saying(/rewrite.*20/s),
    matches: saying(/^TooManyMatches: .* 9000 keys match, and the limit is 500\./),
    names: saying(/^TooManyMatches: .* over 10000 keys under/),
    reads: saying(/^TooManyReads: .* 350 KB/),
    target: saying(/^TooLarge: .*1 MiB/),
    templateSize: saying(/^TemplateError: .*larger than 1 MiB/),
    templateSteps: saying(/^TemplateError: .*more than 2,000,000 steps/),
    templateOutput: saying(/^TemplateError: .*more than 2 MiB/),
    templateString: saying(/^TemplateError: .*4 MiB/),
    templateDepth: saying(/^TemplateError: .*deeper than 200/),
    children: saying(/^TooManyChildren: .* 50000 children and patches, and the limit is 2000\./),
  });
});

test('2,000 children and patches are taken, and with one more nothing is read, listed or pruned', async () => {
  const named = (name) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { namespace: 'n', name },
  });
  const set = {
    cluster: 'east',
    owner: named('owner'),
    policy: { owns: [ConfigMap], patches: [ConfigMap] },
    inventory: [
      { cluster: 'east', apiVersion: 'v1', kind: 'ConfigMap', namespace: 'n', name: 'old' },
    ],
  };
  const io = new Proxy({}, { get: (_, use) => () => Promise.reject(new Error(`got to ${use}`)) });
  const children = Array.from({ length: 2000 }, (_, index) => named(`c${index}`));

  await expect(applySet(set, { children }, io)).rejects.toThrow('got to read');
  await expect(applySet(set, { children, patches: [named('p')] }, io)).rejects.toMatchObject({
    reason: 'TooManyChildren',
    message:
      'ConfigMap n/owner would have 2001 children and patches, and the limit is 2000. Split it in two.',
  });
});

test('each of 50,000 readers of one source is woken once, and no message costs more than 100', async () => {
  const readers = Array.from({ length: 50_000 }, (_, index) => ({
    key: { controller: 'c', object: { name: `r${index}` } },
    version: 'old',
  }));
  const requests = [{ topic: 'source', version: 'new' }];
  const sent = [];
  const host = {
    settings: Settings.parse({}),
    clock: { now: () => 0 },
    dependencies: {
      page: async (_, { cursor = 0, limit }) => ({
        items: readers.slice(cursor, cursor + limit),
        cursor: cursor + limit < readers.length ? cursor + limit : undefined,
      }),
    },
    queue: { add: (wakes) => sent.push(wakes), fanOut: (request) => requests.push(request) },
  };
  for (const request of requests) await fanOut(host, request);

  expect(sent.flat().map(({ object }) => object)).toEqual(readers.map(({ key }) => key.object));
  expect(Math.max(...sent.map((wakes) => wakes.length))).toBe(100);
});
