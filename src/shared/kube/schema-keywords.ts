import type {} from 'zod';

/** A rule in CEL, which the API server checks on each write. */
export interface ValidationRule {
  /** `self` is the value, and `oldSelf` the one that it replaces. */
  rule: string;
  message?: string;
  messageExpression?: string;
  reason?:
    | 'FieldValueInvalid'
    | 'FieldValueForbidden'
    | 'FieldValueRequired'
    | 'FieldValueDuplicate';
  /** The field to blame, from the value down, such as `.replicas`. */
  fieldPath?: string;
  /** Makes `oldSelf` an optional, so that the rule also runs on creation. */
  optionalOldSelf?: boolean;
}

/** What `.meta()` can add to a CRD's schema, by Kubernetes's own names. */
export interface SchemaKeywords {
  'x-kubernetes-validations'?: readonly ValidationRule[];
  /** How an apply merges a list: whole (the default), by value, or by the items' keys. */
  'x-kubernetes-list-type'?: 'atomic' | 'set' | 'map';
  /** The fields that tell apart the items of a list of type `map`. */
  'x-kubernetes-list-map-keys'?: readonly string[];
  /** How an apply merges an object: by field (the default), or whole. */
  'x-kubernetes-map-type'?: 'granular' | 'atomic';
  /** The value is a whole Kubernetes object, whose apiVersion, kind and metadata are checked. */
  'x-kubernetes-embedded-resource'?: true;
}

declare module 'zod' {
  // oxlint-disable-next-line typescript/no-empty-object-type -- merged into zod's own
  interface GlobalMeta extends SchemaKeywords {}
}
