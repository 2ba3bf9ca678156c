import { groupOf, type Kind } from '../../kube/kind.ts';
import type { CustomResourceDefinition } from '../../kube/kinds/k8s.io/apiextensions.ts';
import { builtInShapes } from '../../kube/kinds/shapes.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { metadataShape, shapeOfSchema, type Shape } from '../../kube/shape.ts';
import { shapeOfZod } from './zod-shape.ts';

/** What a builder is made for: a kind, or a legacy type that no cluster has a kind for. */
export interface Buildable<Manifest extends KubeObject = KubeObject> {
  apiVersion: string;
  kind: string;
  /** Never set: it carries the type. */
  readonly '~types'?: { manifest: Manifest };
}

/** How the objects of a kind are written. */
export interface Form {
  apiVersion: string;
  kind: string;
  shape: Shape;
}

/** Apart from the kinds, so that an app with no builders carries no shapes. */
const forms = new WeakMap<Buildable, Form>();

export function withForm<B extends Buildable>(buildable: B, form: Form): B {
  const copy = { ...buildable };
  forms.set(copy, form);
  return copy;
}

export function formOf(buildable: Buildable & Pick<Kind, 'definition'>): Form {
  const { apiVersion, kind } = buildable;
  const form = forms.get(buildable) ?? { apiVersion, kind, shape: shapeOfKind(buildable) };
  forms.set(buildable, form);
  return form;
}

function shapeOfKind({
  apiVersion,
  kind,
  definition,
}: Buildable & Pick<Kind, 'definition'>): Shape {
  if (definition) {
    const [spec, status] = [shapeOfZod(definition.spec), shapeOfZod(definition.status)];
    return { fields: { metadata: metadataShape, spec, status } };
  }
  const shape = builtInShapes[`${apiVersion} ${kind}`];
  if (shape) return shape;
  throw new Error(
    `The schema of ${kind} is unknown. Give its CRD with it: withSchema(${kind}, crd).`,
  );
}

/** Lets builders and `extract` work on another project's kind. */
export function withSchema<K extends Kind>(kind: K, { spec }: CustomResourceDefinition): K {
  const { apiVersion } = kind;
  const isItsOwn = spec.group === groupOf(kind) && spec.names.kind === kind.kind;
  const version = spec.versions.find(({ name }) => `${spec.group}/${name}` === apiVersion);
  const schema = version?.schema?.openAPIV3Schema;
  if (!isItsOwn || !schema) throw new Error(`That CRD has no ${kind.kind} of ${apiVersion}.`);
  const shape = shapeOfSchema({ ...schema, 'x-kubernetes-embedded-resource': true });
  return withForm(kind, { apiVersion, kind: kind.kind, shape });
}

/** With the built-in type that it names spelt out. */
export function resolved({ is, ...own }: Shape = {}): Shape {
  const base = is === undefined ? {} : builtInShapes[is];
  return {
    ...base,
    ...own,
    fields: (base?.fields ?? own.fields) && { ...base?.fields, ...own.fields },
  };
}

/** The shape of a field of an object, or of a value of a map. */
export function partOf({ fields, values }: Shape, name: string): Shape {
  return resolved(fields && Object.hasOwn(fields, name) ? fields[name] : values);
}
