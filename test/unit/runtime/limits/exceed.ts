// A program of its own, so that its memory can be capped. It prints how each input was refused.
import { defineController } from 'outrigger';
import { ConfigMap, Secret } from 'outrigger/kinds';
import { runController } from 'outrigger/testing';
import { syncOnce } from '../../../support/memory-sync.ts';

const many = (length, make) => Array.from({ length }, (_, index) => make(index));
const keys = (count, value = 'v') =>
  Object.fromEntries(many(count, (index) => [`k/${index}`, value]));
const findAll = { find: { name: { regexp: '.*' } } };
const entry = { secretKey: 'v', remoteRef: { key: 'k/0' } };
const rendering = (out) =>
  syncOnce({ data: [entry], target: { template: { data: { out } } } }, keys(1));
const parent = (reconcile) =>
  runController(
    defineController({
      name: 'parent',
      kind: Secret,
      reads: [ConfigMap],
      owns: [ConfigMap],
      reconcile,
    }),
    { metadata: { name: 'p' } },
  );

const inputs = {
  data: () => syncOnce({ data: many(20_000, (index) => ({ ...entry, secretKey: `k${index}` })) }),
  dataFrom: () => syncOnce({ dataFrom: many(20_000, () => findAll) }),
  rewrites: () => {
    const rewrite = many(20_000, () => ({ regexp: { source: 'k', target: 'kk' } }));
    return syncOnce({ dataFrom: [{ ...findAll, rewrite }] }, keys(1));
  },
  matches: () => syncOnce({ dataFrom: [findAll] }, keys(9000)),
  names: () => syncOnce({ dataFrom: [findAll] }, keys(200_000)),
  reads: () =>
    parent(async (_, ctx) => {
      for (let index = 0; ; index++) await ctx.get(ConfigMap, { name: `c${index}` });
    }),
  // The most that a find can bring: 500 of Secrets Manager's largest.
  target: () => syncOnce({ dataFrom: [findAll] }, keys(500, 'v'.repeat(65_536))),
  templateSize: () => rendering('{{ 1 }}'.repeat(2_000_000)),
  templateSteps: () => rendering('{{ range 1000000000000 }}{{ $_ := 1 }}{{ end }}'),
  templateOutput: () => rendering(`{{ range 1000000000000 }}${'x'.repeat(1000)}{{ end }}`),
  templateString: () => rendering('{{ repeat 1000000000000 "x" }}'),
  templateDepth: () => rendering(`{{ ${'('.repeat(100_000)}1${')'.repeat(100_000)} }}`),
  children: () =>
    parent(async () => ({
      children: many(50_000, (index) => ({
        ...{ apiVersion: 'v1', kind: 'ConfigMap' },
        metadata: { name: `c${index}` },
      })),
    })),
};

const refusals = {};
for (const [limit, exceed] of Object.entries(inputs)) {
  refusals[limit] = await exceed().then(
    () => 'not refused',
    (error) => `${error.reason}: ${error.message}`,
  );
}
process.stdout.write(JSON.stringify(refusals));
