import { Event, Lease } from '../shared/kube/built-in.ts';
import { groupOf, type Resource } from '../shared/kube/kind.ts';
import type { KubeObject } from '../shared/kube/objects.ts';
import type { AnyController, App } from '../shared/runtime/app.ts';
import { kindsOf } from './app-kinds.ts';

export interface Rule {
  apiGroups: string[];
  resources: string[];
  resourceNames?: string[];
  verbs: string[];
}

export interface Installation {
  /** Names the Lease, and starts the name of every role. */
  name: string;
  namespace: string;
  /** Whom the API server takes each part for. */
  subjects: Record<'watcher' | 'functions', { kind: string; name: string; namespace?: string }>;
}

interface RbacObject extends KubeObject {
  rules?: Rule[];
  roleRef?: { apiGroup: string; kind: string; name: string };
  subjects?: object[];
}

const apiGroup = 'rbac.authorization.k8s.io';

/** The least that the watcher and the functions need for an app, with its bindings. */
export function rbacOf(app: App, { name, namespace, subjects }: Installation): KubeObject[] {
  const onLease = (verbs: string[]): Rule => ({ ...rule(Lease, verbs), resourceNames: [name] });
  const grant = (part: keyof typeof subjects, rules: Rule[], within?: string): RbacObject[] => {
    const kind = within === undefined ? 'ClusterRole' : 'Role';
    const common = {
      apiVersion: `${apiGroup}/v1`,
      metadata: { name: `${name}-${part}`, namespace: within },
    };
    const roleRef = { apiGroup, kind, name: common.metadata.name };
    return [
      { ...common, kind, rules },
      { ...common, kind: `${kind}Binding`, roleRef, subjects: [subjects[part]] },
    ];
  };
  return [
    ...grant(
      'watcher',
      kindsOf(app).map((kind) => rule(kind, ['list', 'watch'])),
    ),
    ...grant('watcher', [onLease(['get'])], namespace),
    ...grant('functions', merged([...app.controllers.flatMap(rulesOf), rule(Event, ['create'])])),
    ...grant('functions', [onLease(['create', 'patch'])], namespace),
  ];
}

function rulesOf(controller: AnyController): Rule[] {
  const { kind, reads = [], owns = [] } = controller;
  return [
    rule(kind, 'cleanup' in controller ? ['get', 'list', 'patch'] : ['get', 'list']),
    rule(kind, ['patch'], '/status'),
    // Some clusters ask this of whoever sets blockOwnerDeletion on a child.
    ...(owns.length > 0 ? [rule(kind, ['update'], '/finalizers')] : []),
    ...reads.map((read) => rule(read, ['get', 'list'])),
    ...owns.map((owned) => rule(owned, ['get', 'list', 'create', 'patch', 'delete'])),
  ];
}

function rule(resource: Resource, verbs: string[], subresource = ''): Rule {
  return { apiGroups: [groupOf(resource)], resources: [resource.plural + subresource], verbs };
}

function merged(rules: Rule[]): Rule[] {
  const byResource = new Map<string, Rule>();
  for (const each of rules) {
    const id = [...each.apiGroups, ...each.resources].join();
    const verbs = new Set([...(byResource.get(id)?.verbs ?? []), ...each.verbs]);
    byResource.set(id, { ...each, verbs: [...verbs] });
  }
  return [...byResource.values()];
}
