// A worker may invoke only its own alias of `reconcile`, so the alias proves which cluster calls.

/** No cell's or cluster's name has an underscore. */
export const workerAlias = (cell: string, cluster: string): string => `worker_${cell}_${cluster}`;

/** From the ARN by which a function was invoked. */
export function clusterOfAlias(arn: string): string | undefined {
  return /^worker_.*_([^_]*)$/.exec(arn.split(':')[7] ?? '')?.[1];
}
