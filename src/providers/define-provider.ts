import type * as z from 'zod';
import type { SourceChange } from '../shared/unstable.ts';
import type { Clock } from '../shared/util/system.ts';
import type { Credentials } from './credentials.ts';
import type { ServerSpec } from './fields.ts';
import type { GrantRules, Tenant } from './grants.ts';
import type { Server } from './server.ts';
import type { Store } from './store.ts';

/** One kind of backend. */
export interface Provider<Spec = unknown> {
  /** Its field in a backend's `spec.provider`. */
  name: string;
  /** Of that field. It goes into the CRDs, with its descriptions. */
  schema: z.ZodType<Spec>;
  grant: GrantRules<NoInfer<Spec>>;
  /** Called in each reconcile that uses the backend, once all that `grant.needs` names is granted. */
  open(spec: Spec, ctx: ProviderContext): Store | Promise<Store>;
  /** Without these, changes are found by the version checks alone. */
  events?: ChangeEvents;
  /** What its locations start with, for `--backend` to know them before any is read. */
  storeNames?: readonly string[];
}

/** What a provider or a generator may use on a tenant's behalf. */
export interface TenantContext extends Tenant, Credentials {
  /** A client of an HTTP server. Throws `Forbidden` unless its origin is in a grant's `servers`. */
  server(spec: ServerSpec): Promise<Server>;
  /** Throws `Forbidden` unless a pattern in that field of one of the tenant's grants matches. */
  authorize(field: string, name: string): void;
}

export interface ProviderContext extends TenantContext {
  clock: Clock;
  /** The process's one instance of a class, for logins that outlast a reconcile. All tenants share it. */
  shared<T extends object>(Class: new (clock: Clock) => T): T;
}

export interface ChangeEvents {
  /** The EventBridge patterns of the events that `notify` is to get, by the name of their rule. */
  patterns: Record<string, EventPattern>;
  /** What an event says has changed, or undefined if it is not this provider's. The regions are those in which clusters read. */
  changes(event: unknown, regions: readonly string[]): SourceChange[] | undefined;
}

/** Each list has the values that a field of the event may have. */
export interface EventPattern {
  source: string[];
  'detail-type'?: string[];
  detail?: Record<string, unknown>;
}

/** Infers the type of a provider's spec from its schema. Give the result to `externalSecretControllers`. */
export function defineProvider<Spec>(provider: Provider<Spec>): Provider<Spec> {
  return provider;
}
