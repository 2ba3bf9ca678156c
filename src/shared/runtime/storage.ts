// What those who create and connect a cell's tables may know of them.
export { dynamoTable } from '../../hosts/aws/dynamo-table.ts';
export { tableShape } from '../../hosts/cell/tables/table.ts';
export { register } from '../../hosts/cell/tables/register.ts';
export {
  defaultDeletionCap,
  registryKey,
  registryRow,
  type Registration,
} from '../../hosts/cell/tables/registry-entry.ts';
