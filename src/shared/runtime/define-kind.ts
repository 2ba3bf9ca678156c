import * as z from 'zod';
import { InventoryEntry } from '../apply/inventory.ts';
import type { Kind, PrinterColumn } from '../kube/kind.ts';
import { objectText, type KubeObject } from '../kube/objects.ts';
import { Condition } from './conditions.ts';
import { TerminalError } from './failure.ts';

/** The part of every status that the runtime keeps. */
export const StandardStatus = z.object({
  // kstatus takes an object with no observedGeneration for done.
  observedGeneration: z.int().default(-1).describe('The generation that this status is about.'),
  conditions: z
    .array(Condition)
    .optional()
    .meta({
      description: 'Ready, and while either is true, Reconciling or Stalled.',
      'x-kubernetes-list-type': 'map',
      'x-kubernetes-list-map-keys': ['type'],
    }),
  inventory: z
    .record(z.string(), z.array(InventoryEntry))
    .optional()
    .describe('The objects that each controller has made for this one.'),
});
export type StandardStatus = z.infer<typeof StandardStatus>;

export interface KindOptions<Name extends string, Spec, Status> {
  apiVersion: `${string}/${string}`;
  kind: Name;
  plural: string;
  namespaced: boolean;
  description: string;
  shortNames?: readonly string[];
  /** Shown by `kubectl get`, ahead of Ready, Reason, Message and Age. */
  columns?: readonly PrinterColumn[];
  spec: z.ZodType<Spec>;
  status?: z.ZodType<Status> & z.ZodObject;
}

export interface CustomObject<Name extends string, Spec, Status> extends KubeObject {
  kind: Name;
  spec: Spec;
  status?: Partial<Status> & StandardStatus;
}

/** One definition gives a custom kind its type, its validation and its CRD. */
export function defineKind<const Name extends string, Spec, Status = object>(
  options: KindOptions<Name, Spec, Status>,
): Kind<CustomObject<Name, Spec, Status>> {
  const { apiVersion, kind, plural, namespaced, description, spec } = options;
  const { shortNames = [], columns = [] } = options;
  const status = StandardStatus.extend(options.status?.partial().shape ?? {});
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
          ({ path, message }) => `${z.core.toDotPath(['spec', ...path])}: ${message}`,
        );
        throw new TerminalError('InvalidSpec', `${objectText(object)}: ${faults.join('; ')}`);
      }
      const written = object.status as CustomObject<Name, Spec, Status>['status'];
      return { ...object, kind, spec: parsed.data, status: written };
    },
  };
}
