import { Event } from '../kube/built-in.ts';
import type { WriteVerb } from '../kube/kind-client.ts';
import { groupOf, type Resource } from '../kube/kind.ts';
import type { AnyController, Rule } from './controller.ts';
import { declaredKinds } from './declarations.ts';

type Need = [resource: Resource, verbs: string[], subresource?: string];

/** The least that the functions need. Tokens and the Lease go by name, so the chart adds those. */
export function functionRules(
  controllers: readonly AnyController[],
  isServed: (resource: Resource) => boolean,
): Rule[] {
  const needs: Need[] = [...controllers.flatMap(needsOf), [Event, ['create']]];
  return merged([
    ...needs.filter(([resource]) => isServed(resource)).map((need) => rule(...need)),
    ...controllers.flatMap(({ extraRules = [] }) => extraRules),
  ]);
}

const needsFor: Record<WriteVerb, [verbs: string[], subresource?: string]> = {
  create: [['create']],
  update: [['update']],
  updateStatus: [['update'], '/status'],
  patch: [['patch']],
  apply: [['create', 'patch']],
  delete: [['delete']],
};

function needsOf(controller: AnyController): Need[] {
  const { kind, condition, owns = [], patches = [], writes = [] } = controller;
  const needs = declaredKinds(controller).map((each): Need => [each, ['get', 'list']]);
  if (writesMetadata(controller)) needs.push([kind, ['patch']]);
  if (kind.definition || condition) needs.push([kind, ['patch'], '/status']);
  // Some clusters ask this of whoever sets blockOwnerDeletion on a child.
  if (owns.length > 0) needs.push([kind, ['update'], '/finalizers']);
  return [
    ...needs,
    ...owns.map((owned): Need => [owned, ['create', 'patch', 'delete']]),
    ...patches.map((patched): Need => [patched, ['patch']]),
    ...writes.flatMap((permit) =>
      permit.verbs.map((verb): Need => [permit.kind, ...needsFor[verb]]),
    ),
  ];
}

/** For a finalizer, or for an inventory that has no place in status. */
function writesMetadata(controller: AnyController): boolean {
  const {
    kind,
    owns = [],
    patches = [],
    allowCrossNamespace = false,
    allowClusterScoped = false,
  } = controller;
  const crossesNamespaces = kind.namespaced && (allowCrossNamespace || allowClusterScoped);
  const isAnnotated = !kind.definition && owns.length + patches.length > 0;
  return (
    controller.cleanup !== undefined ||
    isAnnotated ||
    (owns.length > 0 && (crossesNamespaces || controller.hub === true))
  );
}

export function rule(resource: Resource, verbs: string[], subresource = ''): Rule {
  return { apiGroups: [groupOf(resource)], resources: [resource.plural + subresource], verbs };
}

function merged(rules: Rule[]): Rule[] {
  const byResource = new Map<string, Rule>();
  for (const each of rules) {
    const id = JSON.stringify([each.apiGroups, each.resources, each.resourceNames]);
    const verbs = new Set([...(byResource.get(id)?.verbs ?? []), ...each.verbs]);
    byResource.set(id, { ...each, verbs: [...verbs] });
  }
  return [...byResource.values()];
}
