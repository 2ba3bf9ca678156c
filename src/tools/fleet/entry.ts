// A cluster of a fleet, and what commands can ask of whichever host serves it.
import type * as z from 'zod';
import type { Deletions } from '../../extensions/rollout-policy/deletion-cap.ts';
import { mostOverrideBytes, type Overrides } from '../../extensions/rollout-policy/overrides.ts';
import type { RegistryEntry } from '../../hosts/cell/tables/registry-entry.ts';
import type { ClusterMessage } from '../../shared/messages/cluster-message.ts';
import type { KubeContext } from '../generate/api-server.ts';
import { InputError } from '../generate/errors.ts';

export interface Entry extends Pick<RegistryEntry, 'lease' | 'hub' | 'propagationDelay' | 'waves'> {
  /** As commands show it and take it. Where two clusters of a fleet share a name, it starts with the cell's. */
  name: string;
  /** As its host knows it. */
  readonly ownName: string;
  /** The name of its cell, or `standalone`. */
  readonly group: string;
  readonly host: 'lambda' | 'worker' | 'standalone';
  readonly access?: RegistryEntry['access'];
  /** Absent if a standalone process has not published them. */
  readonly grants: RegistryEntry['grants'] | undefined;
  readonly readerRoleArn: string;
  /** Set if the cluster was found by it. */
  readonly context?: KubeContext;
  orders: Overrides;

  /** Who the user is to its host. */
  caller(): Promise<string>;
  /** Changes its overrides, and `orders` with them. What others have changed meanwhile stays. */
  changeOverrides(change: (overrides: Overrides) => Partial<Overrides>): Promise<void>;
  enqueue(messages: readonly ClusterMessage[]): Promise<void>;
  enqueueReaders(locations: Iterable<string>): Promise<void>;
  resync(): Promise<void>;
  answersTo<T extends object>(request: string, schema: z.ZodType<T>): Promise<T[]>;
  deletions(): Promise<Deletions | undefined>;
}

/** Overrides may always shrink. */
export function refuseTooMany({ name, orders: before }: Entry, after: Overrides): void {
  const size = JSON.stringify(after).length;
  if (size <= mostOverrideBytes || size <= JSON.stringify(before).length) return;
  throw new InputError(
    `The holds and suspensions of ${name} would take over ${mostOverrideBytes / 1000} KB. End some with unhold or resume.`,
  );
}
