// Whom a binding is for, as the API servers know them.
import type { Context, Live } from '../../shared/index.ts';
import { endOf, type Binding } from './kinds/bindings.ts';
import { AuthConfig, User, UserAttribute } from './kinds/identities.ts';
import { isPresent, notFound, present, type Refusal } from './present.ts';
import {
  groupOf,
  groupsOf,
  keysOf,
  localProvider,
  membershipIndexes,
  partsOf,
  principalsOf,
  usersByPrincipal,
  type Identity,
} from './principals.ts';
import type { Subject } from './rbac.ts';

export const subjectReads = [
  AuthConfig,
  User,
  UserAttribute,
  usersByPrincipal,
  ...membershipIndexes,
] as const;
type SubjectContext = Context<(typeof subjectReads)[number]>;

export interface Subjects {
  subjects: Subject[];
  /** One for each that is left out. */
  refusals: Refusal[];
  claimedPrincipal?: string;
}

/** `admittedUntil` is when the last of the bindings ends that a `restricted` provider admits a subject for. */
export async function subjectsOf(
  binding: Live<Binding>,
  ctx: SubjectContext,
  now: number,
): Promise<Subjects & { admittedUntil: number }> {
  let admittedUntil = Infinity;

  const subjects = await resolve();
  return { ...subjects, admittedUntil };

  async function resolve(): Promise<Subjects> {
    const { userName, userPrincipalName, serviceAccount = '' } = binding.spec;
    if (userName) return ofUser(userName);
    if (userPrincipalName) return ofPrincipal(userPrincipalName);
    const group = groupOf(binding);
    if (group)
      return admitted('Group', [group], { userNames: [], principals: [], groups: [group] });
    const [namespace, name = ''] = serviceAccount.split(':');
    return { subjects: [{ kind: 'ServiceAccount', namespace, name }], refusals: [] };
  }

  async function ofUser(name: string): Promise<Subjects> {
    const user = await present(ctx, User, name);
    return user ? ofUsers([user], principalsOf(user)) : nobody(notFound('User', name));
  }

  /** It needs no User. But once it has had one, to delete that must not give back what disabling it took. */
  async function ofPrincipal(principal: string): Promise<Subjects> {
    const users = (await ctx.lookup(usersByPrincipal, principal)).filter(isPresent);
    const wasClaimed = binding.status?.claimedPrincipal === principal;
    if (users.length === 0 && !wasClaimed) return ofUsers([], [principal]);
    const gone = { reason: 'UserNotFound', message: `No User has ${principal} any more.` };
    return {
      ...(users.length > 0 ? await ofUsers(users, [principal]) : nobody(gone)),
      claimedPrincipal: principal,
    };
  }

  async function ofUsers(users: User[], principals: string[]): Promise<Subjects> {
    const disabled = users.find(({ spec }) => !spec.enabled);
    if (disabled)
      return nobody({
        reason: 'UserDisabled',
        message: `The User ${disabled.metadata.name} is disabled.`,
        isMeant: true,
      });
    const userNames = users.map(({ metadata }) => metadata.name);
    const attributes = await Promise.all(
      userNames.map((name) => present(ctx, UserAttribute, name)),
    );
    return admitted('User', principals, {
      userNames,
      principals: [...principals, ...users.flatMap(principalsOf)],
      groups: attributes.flatMap(groupsOf),
    });
  }

  async function admitted(
    kind: 'User' | 'Group',
    principals: string[],
    identity: Identity,
  ): Promise<Subjects> {
    const results = await Promise.all(principals.map((each) => subjectOf(kind, each, identity)));
    return {
      subjects: results.filter((each) => 'kind' in each),
      refusals: results.filter((each) => 'reason' in each),
    };
  }

  async function subjectOf(
    kind: 'User' | 'Group',
    principal: string,
    identity: Identity,
  ): Promise<Subject | Refusal> {
    const { provider, id } = partsOf(principal);
    const config = (await present(ctx, AuthConfig, provider))?.spec;
    if (!config && provider !== localProvider) return notFound('AuthConfig', provider);
    if (config?.enabled === false)
      return {
        reason: 'ProviderDisabled',
        message: `The AuthConfig ${provider} is disabled.`,
        isMeant: true,
      };
    const name = prefixOf(kind, config) + id;
    if (name.startsWith('system:'))
      return {
        reason: 'SystemSubject',
        message: `${principal} would be ${name}, a name that Kubernetes reserves.`,
      };
    if (!config || (await isAllowed(config, identity))) return { kind, name };
    return {
      reason: 'NotAllowed',
      message: `The accessMode of the AuthConfig ${provider} does not admit ${principal}.`,
    };
  }

  async function isAllowed(
    { accessMode, allowedPrincipalIds }: AuthConfig['spec'],
    identity: Identity,
  ): Promise<boolean> {
    const own = new Set([...identity.principals, ...identity.groups]);
    if (accessMode === 'unrestricted' || allowedPrincipalIds.some((each) => own.has(each)))
      return true;
    if (accessMode === 'required') return false;
    if (binding.kind !== 'GlobalRoleBinding') return true;
    const memberships = await Promise.all(
      membershipIndexes.map((index) => ctx.lookup(index, keysOf(identity))),
    );
    const end = Math.max(...memberships.flat().filter(isPresent).map(endOf));
    if (end <= now) return false;
    admittedUntil = Math.min(admittedUntil, end);
    return true;
  }
}

function prefixOf(kind: 'User' | 'Group', config: AuthConfig['spec'] | undefined): string {
  return config?.[kind === 'User' ? 'usernamePrefix' : 'groupsPrefix'] ?? '';
}

const nobody = (refusal: Refusal): Subjects => ({ subjects: [], refusals: [refusal] });
