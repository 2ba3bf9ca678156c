import * as z from 'zod';
import {
  groupOf,
  type Kind,
  type KindDefinition,
  type PrinterColumn,
} from '../shared/kube/kind.ts';
import type { KubeObject } from '../shared/kube/objects.ts';
import type { App } from '../shared/runtime/app.ts';
import { kindsOf } from './app-kinds.ts';

const ready = '.status.conditions[?(@.type=="Ready")]';

const standardColumns: PrinterColumn[] = [
  { name: 'Ready', type: 'string', jsonPath: `${ready}.status` },
  { name: 'Reason', type: 'string', jsonPath: `${ready}.reason` },
  { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' },
  { name: 'Message', type: 'string', jsonPath: `${ready}.message`, priority: 1 },
];

export function crdsOf(app: App): KubeObject[] {
  return kindsOf(app).flatMap((kind) => (kind.definition ? crdOf(kind, kind.definition) : []));
}

function crdOf(kind: Kind, definition: KindDefinition): KubeObject {
  const group = groupOf(kind);
  const status = {
    description: 'How the object stands.',
    ...openApi(definition.status),
    default: {},
  };
  const openAPIV3Schema = {
    type: 'object',
    description: definition.description,
    required: ['spec'],
    properties: { spec: openApi(definition.spec), status },
  };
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
          additionalPrinterColumns: [...definition.columns, ...standardColumns],
          schema: { openAPIV3Schema },
        },
      ],
    },
  };
}

/** The schema of what users write, in which a field with a default is not required. */
function openApi(schema: z.ZodType): object {
  return z.toJSONSchema(schema, { target: 'openapi-3.0', io: 'input' });
}
