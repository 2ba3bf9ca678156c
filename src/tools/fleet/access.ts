// Who has what, and where, as the hub's statuses say.
import {
  bindingKinds,
  placementsOf,
  projectOf,
  roleOf,
  type Binding,
} from '../../controllers/access/kinds/bindings.ts';
import { User, UserAttribute } from '../../controllers/access/kinds/identities.ts';
import { GlobalRole } from '../../controllers/access/kinds/roles.ts';
import {
  groupOf,
  groupsOf,
  keysOf,
  principalsOf,
  subjectKeysOf,
} from '../../controllers/access/principals.ts';
import { InputError } from '../generate/errors.ts';
import type { UserCluster } from '../migrate/cluster.ts';
import { hasStatus } from '../../shared/kube/errors.ts';
import type { Kind, ObjectOf } from '../../shared/kube/kind.ts';
import type { Fleet } from './fleet.ts';

/** The CLI's JSON, so fields may only be added. */
export interface Access {
  /** The User. With a `group`, one of its members, and without either of the two, see `subject`. */
  user?: string;
  isDisabled?: boolean;
  lastLogin?: string;
  group?: string;
  /** As the binding names it. */
  subject: string;
  cluster: string;
  project?: string;
  roles: string[];
  binding: { kind: string; namespace?: string; name: string };
  state: 'Active' | 'Pending' | 'Removing';
  expiresAt?: string;
}

type Person = Pick<Access, 'user' | 'isDisabled' | 'lastLogin'>;

export interface Directory {
  access: Access[];
  users: string[];
}

export async function directoryOf(fleet: Fleet): Promise<Directory> {
  const all = await fleet.ask(async (hub) => [await readHub(await fleet.reach(hub), hub.name)]);
  return { access: all.flatMap(({ access }) => access), users: all.flatMap(({ users }) => users) };
}

async function readHub(hub: UserCluster, hubName: string): Promise<Directory> {
  const list = async <K extends Kind>(kind: K): Promise<ObjectOf<K>[]> => {
    const objects = await hub.kube.list(kind, {}).catch((error: unknown) => {
      if (!hasStatus(error, 404)) throw error;
      throw new InputError(
        'It lacks the kinds of access.outrigger.dev. Turn on the optional controller access.',
      );
    });
    return objects.map((live) => kind.parse(live));
  };
  const [users, attributes, roles, ...bindings] = await Promise.all([
    list(User),
    list(UserAttribute),
    list(GlobalRole),
    ...bindingKinds.map(list),
  ]);
  const people = peopleByKey(users, attributes);
  const inherited = new Map(
    roles.map(({ metadata, spec }) => [metadata.name, spec.inheritedClusterRoles]),
  );
  const rolesIn = (binding: Binding, cluster: string): string[] => {
    const role = roleOf(binding);
    if (binding.kind !== 'GlobalRoleBinding') return [`RoleTemplate/${role}`];
    const templates = cluster === hubName ? [] : (inherited.get(role) ?? []);
    return templates.length > 0
      ? templates.map((name) => `RoleTemplate/${name}`)
      : [`GlobalRole/${role}`];
  };

  const access = bindings.flat().flatMap((binding) => {
    const known = subjectKeysOf(binding).flatMap((key) => people.get(key) ?? []);
    // A group has a row of its own, as it may have members that no UserAttribute tells of.
    const holders = groupOf(binding) || known.length === 0 ? [{}, ...known] : known;
    return placesOf(binding).flatMap((place) =>
      holders.map((person) => ({ ...person, ...place, roles: rolesIn(binding, place.cluster) })),
    );
  });
  return { access, users: users.map(({ metadata }) => metadata.name) };
}

function peopleByKey(
  users: readonly User[],
  attributes: readonly UserAttribute[],
): Map<string, Person[]> {
  const byName = new Map(attributes.map((each) => [each.metadata.name, each]));
  const keyed = users.flatMap((user) => {
    const { name } = user.metadata;
    const attribute = byName.get(name);
    const person = {
      user: name,
      isDisabled: !user.spec.enabled,
      lastLogin: attribute?.spec.lastLogin,
    };
    const keys = keysOf({
      userNames: [name],
      principals: principalsOf(user),
      groups: groupsOf(attribute),
    });
    return keys.map((key) => ({ key, person }));
  });
  const groups = Map.groupBy(keyed, ({ key }) => key);
  return new Map(Array.from(groups, ([key, all]) => [key, all.map(({ person }) => person)]));
}

function placesOf(binding: Binding): Omit<Access, 'roles'>[] {
  const { kind, metadata, spec, status } = binding;
  const group = spec.groupPrincipalName ?? spec.groupName;
  const isSeen = status?.observedGeneration === metadata.generation;
  return placementsOf(binding).map(({ cluster, state, digest }) => ({
    group,
    subject: spec.userName ?? spec.userPrincipalName ?? group ?? spec.serviceAccount ?? '',
    cluster,
    project: projectOf(binding),
    binding: { kind, namespace: metadata.namespace, name: metadata.name },
    state: digest === undefined ? 'Removing' : state === 'Applied' && isSeen ? 'Active' : 'Pending',
    expiresAt: spec.expiresAt,
  }));
}
