// `outrigger/cdk`
export { Cell, Spoke, type ClusterProps, type SpokeProps } from './cell.ts';
export type { GrantProps, RegisteredCluster } from './cluster/props.ts';
export type { CellProps } from './props.ts';
