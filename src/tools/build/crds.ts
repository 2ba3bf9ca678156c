import type { App, KubeObject } from '../../shared/index.ts';
import { groupOf, sameKind, type Kind, type KindDefinition } from '../../shared/kube/kind.ts';
import { kindsOf } from './access.ts';
import { columnFaults, withStandardColumns } from './schema/columns.ts';
import type { CrdSchema } from './schema/crd-schema.ts';
import { structural } from './schema/structural.ts';

/** The CRDs of the kinds that an app defines. If any cannot be made, the error lists every fault. */
export function crdsOf(app: App): KubeObject[] {
  const refusals: string[] = [];
  const crds = kindsOf(app).flatMap((kind) => {
    if (!kind.definition) return [];
    const { schema, faults } = rootSchema(withoutUnusedStatus(app, kind, kind.definition));
    if (faults.length > 0) {
      refusals.push([`The kind ${kind.kind} cannot be a CRD:`, ...new Set(faults)].join('\n  '));
    }
    return crdOf(kind, kind.definition, schema);
  });
  if (refusals.length > 0) throw new Error(refusals.join('\n'));
  return crds;
}

/** `status.remote` is long, and most kinds never have one. */
function withoutUnusedStatus(
  { controllers }: App,
  kind: Kind,
  definition: KindDefinition,
): KindDefinition {
  if (controllers.some((each) => each.hub && each.owns && sameKind(each.kind, kind)))
    return definition;
  const { status } = definition;
  return { ...definition, status: status.omit({ remote: true }).meta(status.meta() ?? {}) };
}

function rootSchema(definition: KindDefinition): { schema: CrdSchema; faults: string[] } {
  const spec = structural(definition.spec, 'spec');
  const status = structural(definition.status, 'status');
  const omissible = spec.faults.length === 0 && acceptsEmpty(definition, spec.schema);
  const schema = {
    type: 'object',
    description: definition.description,
    ...(!omissible && !definition.spec._zod.optin && { required: ['spec'] }),
    properties: {
      spec: { ...(omissible && { default: {} }), ...spec.schema },
      status: { description: 'The state of the object.', ...status.schema, default: {} },
    },
  };
  const faults = [...spec.faults, ...status.faults, ...columnFaults(definition.columns, schema)];
  return { schema, faults };
}

/** Only the server can tell whether `{}` passes a rule, and it refuses a CRD whose default does not. */
function acceptsEmpty({ spec }: KindDefinition, schema: CrdSchema): boolean {
  if (schema['x-kubernetes-validations'] || schema.minProperties) return false;
  return spec.safeParse({}).success;
}

function crdOf(kind: Kind, definition: KindDefinition, openAPIV3Schema: CrdSchema): KubeObject {
  const group = groupOf(kind);
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${kind.plural}.${group}` },
    spec: {
      group,
      scope: kind.namespaced ? 'Namespaced' : 'Cluster',
      names: {
        kind: kind.kind,
        plural: kind.plural,
        shortNames: definition.shortNames,
        categories: ['outrigger'],
      },
      versions: [
        {
          name: kind.apiVersion.slice(group.length + 1),
          served: true,
          storage: true,
          subresources: { status: {} },
          additionalPrinterColumns: withStandardColumns(definition.columns),
          schema: { openAPIV3Schema },
        },
      ],
    },
  };
}
