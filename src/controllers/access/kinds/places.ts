// Where access holds.
import * as z from 'zod';
import { defineKind, type ObjectOf } from '../../../shared/index.ts';
import { NamespaceName } from '../../../shared/util/schemas.ts';
import { apiVersion, projectLabel, texts } from './fields.ts';

export const Cluster = defineKind({
  apiVersion,
  kind: 'Cluster',
  plural: 'clusters',
  namespaced: false,
  description:
    "One of the cell's clusters, by its name in the registry. Roles and bindings reach only those that have one.",
  columns: [{ name: 'Version', type: 'string', jsonPath: '.status.version' }],
  spec: z.object(texts),
  status: z.object({
    reachable: z
      .boolean()
      .describe(
        'Whether its API server answers the functions. Absent without a current heartbeat.',
      ),
    version: z.string().describe('The Kubernetes version, as last seen.'),
    heartbeatCurrent: z
      .boolean()
      .describe('Whether its watcher has been heard within three intervals.'),
  }),
});
export type Cluster = ObjectOf<typeof Cluster>;

export const Project = defineKind({
  apiVersion,
  kind: 'Project',
  plural: 'projects',
  description: `The namespaces of one cluster whose label ${projectLabel} has this object's name.`,
  spec: z.object({
    ...texts,
    clusterName: NamespaceName.describe("The cluster, which is also this object's namespace."),
  }),
});
export type Project = ObjectOf<typeof Project>;
