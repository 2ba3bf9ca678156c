// Which objects a target of Kustomize's selects.
import { RE2JS } from 're2js';
import * as z from 'zod';
import { groupOf } from '../../../../shared/kube/kind.ts';
import { isManifest, type Manifest } from '../../../convert/manifest-text.ts';
import { textAt, valueAt } from '../../manifests.ts';

const Text = z.string().optional();

export const Selector = z.object({
  ...{ group: Text, version: Text, kind: Text, name: Text, namespace: Text },
  ...{ labelSelector: Text, annotationSelector: Text },
});
export type Selector = z.infer<typeof Selector>;

export interface Selectable {
  object: Manifest;
  /** Each that it has had in the build so far. */
  names: string[];
  namespaces: string[];
}

type Type = Pick<Manifest, 'apiVersion' | 'kind'>;

export const versionOf = ({ apiVersion }: Type): string => apiVersion.replace(/.*\//, '');

/** The object that a strategic merge patch names. */
export function selectorIn(body: unknown): Selector | undefined {
  if (!isManifest(body)) return undefined;
  const [name = '-', namespace = 'default'] = ['name', 'namespace'].map((field) =>
    textAt(body, 'metadata', field),
  );
  return {
    group: groupOf(body) || '-',
    version: versionOf(body),
    kind: body.kind,
    name,
    namespace,
  };
}

export const selectsType = ({ group, version, kind }: Selector, type: Type): boolean =>
  matches(kind, type.kind) && matches(group, groupOf(type)) && matches(version, versionOf(type));

export function selects(selector: Selector, { object, names, namespaces }: Selectable): boolean {
  return (
    names.some((name) => matches(selector.name, name)) &&
    selectsType(selector, object) &&
    namespaces.some((namespace) => matches(selector.namespace, namespace)) &&
    satisfies(selector.labelSelector, valueAt(object, ['metadata', 'labels'])) &&
    satisfies(selector.annotationSelector, valueAt(object, ['metadata', 'annotations']))
  );
}

export const isLiteral = (pattern: string): boolean => /^[\w.-]+$/.test(pattern);

const compiled = new Map<string, RE2JS | undefined>();

/** One that is no pattern fails the build, and selects nothing. */
export function matches(pattern: string | undefined, text: string): boolean {
  if (!pattern || pattern === text) return true;
  if (/^[\w-]+$/.test(pattern)) return false;
  if (!compiled.has(pattern)) {
    try {
      compiled.set(pattern, RE2JS.compile(pattern));
    } catch {
      compiled.set(pattern, undefined);
    }
  }
  return compiled.get(pattern)?.matches(text) ?? false;
}

/** Such as `tier=web,env notin (dev, test),!legacy`. */
function satisfies(selector: string | undefined, texts: unknown): boolean {
  return (selector?.match(/(\([^)]*\)|[^,])+/g) ?? []).every((requirement) => {
    const [, not, key = '', operator, values = ''] =
      /^\s*(!?)\s*([^\s!=]*)\s*(!=|==?|notin|in)?(.*)$/s.exec(requirement) ?? [];
    const actual = valueAt(texts, [key]);
    if (!operator) return (actual === undefined) === Boolean(not);
    const listed = values.replace(/[()\s]/g, '').split(',');
    return listed.some((each) => each === actual) !== ['!=', 'notin'].includes(operator);
  });
}
