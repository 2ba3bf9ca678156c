import type { SchemaKeywords } from '../../../shared/kube/schema-keywords.ts';

/** A node of a CRD's schema. The keywords that nothing here reads are not listed. */
export interface CrdSchema extends SchemaKeywords {
  type?: string;
  description?: string;
  format?: string;
  pattern?: string;
  minLength?: number;
  maxLength?: number;
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: boolean;
  exclusiveMaximum?: boolean;
  multipleOf?: number;
  enum?: unknown[];
  default?: unknown;
  nullable?: boolean;
  properties?: Record<string, CrdSchema>;
  required?: string[];
  additionalProperties?: CrdSchema;
  minProperties?: number;
  items?: CrdSchema;
  allOf?: CrdSchema[];
  anyOf?: CrdSchema[];
  'x-kubernetes-int-or-string'?: true;
  'x-kubernetes-preserve-unknown-fields'?: true;
}

/** Notes what is wrong at one place in a schema, and its fix. */
export type Refuse = (fault: string) => void;

export function propertyOf({ properties = {} }: CrdSchema, name: string): CrdSchema | undefined {
  return Object.hasOwn(properties, name) ? properties[name] : undefined;
}
