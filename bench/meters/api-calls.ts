import type { LocalCluster } from '../../src/local/cell.ts';
import { callApi } from '../../src/local/kubernetes/api.ts';
import { tallyOf, type Tally } from './tally.ts';

const counter = /^apiserver_request_total\{(.*)\} (\S+)$/gm;

/** With no nodes, the controller manager marks the chart's Deployment as stuck ten minutes after an upgrade. */
export const apiWrites = /^(POST|PUT|PATCH|APPLY|DELETE)(?! deployments\/status)/;

/** The API servers' own counts, by verb and resource. Watches and Leases are left out. */
export async function apiCalls(clusters: readonly LocalCluster[]): Promise<Tally> {
  const pages = await Promise.all(
    clusters.map(({ transport }) => callApi(transport, { method: 'GET', path: '/metrics' })),
  );
  const counts = pages
    .flatMap(({ body }) => [...body.matchAll(counter)])
    .flatMap(([, labels = '', count]) => {
      const [verb, resource, subresource] = ['verb', 'resource', 'subresource'].map(
        (label) => new RegExp(`\\b${label}="([^"]*)"`).exec(labels)?.[1],
      );
      if (!resource || resource === 'leases' || verb === 'WATCH') return [];
      const name = `${verb ?? ''} ${resource}${subresource ? `/${subresource}` : ''}`;
      return [[name, Number(count)] as const];
    });
  return tallyOf(counts);
}
