import * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import { InventoryEntry } from '../apply/inventory.ts';
import type { Kind, PrinterColumn } from '../kube/kind.ts';
import { objectText, type KubeObject } from '../kube/objects.ts';
import { Condition } from './conditions.ts';
import { TerminalError } from './errors.ts';
import { PlacementStatus } from './placement-status.ts';

/** The part of every status that the runtime keeps. */
export const StandardStatus = z.object({
  // kstatus takes an object with no observedGeneration for done.
  observedGeneration: z.int().default(-1).describe('The generation that this status is about.'),
  conditions: z
    .array(Condition)
    .optional()
    .meta({
      description:
        'Ready, and Reconciling or Stalled while they are true. Controllers may add more.',
      'x-kubernetes-list-type': 'map',
      'x-kubernetes-list-map-keys': ['type'],
    }),
  inventory: z
    .record(z.string(), z.array(InventoryEntry))
    .optional()
    .describe('The objects that each controller has made for this one.'),
  remote: z
    .record(z.string(), z.array(PlacementStatus))
    .optional()
    .describe('What each controller has in other clusters, and whether they have confirmed it.'),
});
export type StandardStatus = z.infer<typeof StandardStatus>;

export interface KindOptions<
  Version extends string,
  Name extends string,
  Spec extends z.ZodType,
  Status extends z.ZodObject,
> {
  /** `group/version`, such as `example.com/v1`. */
  apiVersion: Version;
  kind: Name;
  plural: string;
  /** Default: true. */
  namespaced?: boolean;
  description?: string;
  shortNames?: readonly string[];
  /** Shown by `kubectl get`, ahead of Ready, Reason, Message and Age. */
  columns?: readonly PrinterColumn[];
  spec: Spec;
  /** The fields that controllers write. Each is optional, since a new object has none. */
  status?: Status;
}

export interface CustomObject<
  Version extends string,
  Name extends string,
  Spec,
  Status,
> extends KubeObject {
  apiVersion: Version;
  kind: Name;
  spec: Spec;
  status?: Status;
}

export type CustomKind<
  Version extends string,
  Name extends string,
  Spec extends z.ZodType,
  Status extends z.ZodObject,
> = Kind<
  CustomObject<Version, Name, z.output<Spec>, Partial<z.input<Status>> & StandardStatus>,
  CustomObject<Version, Name, z.input<Spec>, Partial<z.input<Status> & StandardStatus>>
>;

/** One definition gives a custom kind its type, its validation and its CRD. */
export function defineKind<
  const Version extends `${string}/${string}`,
  const Name extends string,
  Spec extends z.ZodType,
  // With no fields at all, zod's type would forbid the standard ones too.
  Status extends z.ZodObject = z.ZodObject<{ observedGeneration: z.ZodInt }>,
>(options: KindOptions<Version, Name, Spec, Status>): CustomKind<Version, Name, Spec, Status> {
  const { apiVersion, kind, plural, namespaced = true, description, spec } = options;
  const reserved = Object.keys(StandardStatus.shape).find((field) => options.status?.shape[field]);
  if (reserved)
    throw new Error(`Outrigger keeps status.${reserved} of ${kind} itself. Leave it out.`);
  const { shortNames = [], columns = [] } = options;
  const status = StandardStatus.extend(options.status?.partial().shape ?? {}).meta({
    ...options.status?.meta(),
    id: undefined,
  });
  return {
    apiVersion,
    kind,
    plural,
    namespaced,
    definition: { description, shortNames, columns, spec, status },
    parse(object) {
      // The CRD has checked the spec already, unless it is from another release of the app.
      const parsed = spec.safeParse(object.spec);
      if (!parsed.success) {
        const faults = parsed.error.issues.map(
          ({ path, message }) => `${toDotPath(['spec', ...path])}: ${message}`,
        );
        throw new TerminalError('InvalidSpec', `${objectText(object)}: ${faults.join('; ')}`);
      }
      const written = object.status as Partial<z.input<Status>> & StandardStatus;
      return { ...object, apiVersion, kind, spec: parsed.data, status: written };
    },
  };
}
