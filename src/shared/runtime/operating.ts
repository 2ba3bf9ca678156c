// What the command line may know of a cell's tables and logs.
export { auditMessage } from './reporting/audit.ts';
export { Ledger } from '../../hosts/cell/tables/ledger.ts';
export { Answer, Findings } from './dependencies/records.ts';
export {
  clustersPartition,
  defaultDeletionCap,
  RegistryEntry,
  registryKey,
} from '../../hosts/cell/tables/registry-entry.ts';
export {
  isHeldBy,
  isInForce,
  Overrides,
  signature,
  suspensionOf,
  type Hold,
  type Kept,
  type Signed,
} from '../../extensions/rollout-policy/overrides.ts';
export { DurableState } from '../../hosts/cell/tables/records.ts';
export { sourceTopic } from './dependencies/topics.ts';
