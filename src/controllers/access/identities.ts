import { defineController, type AnyController, type Live } from '../../shared/index.ts';
import { placementsOf, projectOf, roleOf, type Binding } from './kinds/bindings.ts';
import { AuthConfig, User, UserAttribute } from './kinds/identities.ts';
import { notFound, present, reportOf } from './present.ts';
import { bindingIndexes, groupOf, groupsOf, keysOf, principalsOf } from './principals.ts';

function holdingOf(binding: Live<Binding>): NonNullable<NonNullable<User['status']>['holds']> {
  const { namespace, name } = binding.metadata;
  const clusters = [...new Set(placementsOf(binding).map(({ cluster }) => cluster))];
  const holding = {
    kind: binding.kind,
    namespace,
    name,
    role: roleOf(binding),
    project: projectOf(binding),
    group: groupOf(binding),
    clusters,
  };
  return clusters.length > 0 ? [holding] : [];
}

export const userController = (): AnyController =>
  defineController({
    name: 'access-user',
    kind: User,
    hub: true,
    reads: [UserAttribute, ...bindingIndexes],
    async reconcile(user, ctx) {
      const { name } = user.metadata;
      const groups = groupsOf(await present(ctx, UserAttribute, name));
      const keys = keysOf({ userNames: [name], principals: principalsOf(user), groups });
      const bindings = await Promise.all(bindingIndexes.map((index) => ctx.lookup(index, keys)));
      const holds = bindings.flat().flatMap(holdingOf);
      if (user.spec.enabled)
        return { status: { holds }, ready: { reason: 'Enabled', message: 'The user is enabled.' } };

      const left = new Set(holds.flatMap(({ group, clusters }) => (group ? [] : clusters)));
      const ofGroups = holds.some(({ group }) => group)
        ? ' Their groups keep their access: remove the user from those at the identity provider.'
        : '';
      return {
        status: { holds },
        ready: { reason: 'Disabled', message: `The user is disabled.${ofGroups}` },
        pending:
          left.size > 0
            ? {
                reason: 'RemovalPending',
                message: `The user is disabled, and may still have access in ${[...left].join(', ')}.`,
              }
            : undefined,
      };
    },
  });

export const userAttributeController = (): AnyController =>
  defineController({
    name: 'access-user-attribute',
    kind: UserAttribute,
    hub: true,
    reads: [User],
    async reconcile({ metadata: { name } }, ctx) {
      if (!(await present(ctx, User, name))) return reportOf([notFound('User', name)], undefined);
      return { ready: { reason: 'Valid', message: `It is about the User ${name}.` } };
    },
  });

export const authConfigController = (): AnyController =>
  defineController({
    name: 'access-auth-config',
    kind: AuthConfig,
    hub: true,
    reconcile: ({ spec: { enabled } }) => ({
      ready: enabled
        ? { reason: 'Enabled', message: 'Its principals can be bound.' }
        : {
            reason: 'Disabled',
            message:
              "Its principals' bindings are being withdrawn. For any that are left, run: outrigger access list",
          },
    }),
  });
