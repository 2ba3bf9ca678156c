// A role whose name is taken in a cluster must not be bound there: that would grant somebody else's rules.
import { defineIndex, type Context, type Index } from '../../shared/index.ts';
import { GlobalRole, RoleTemplate } from './kinds/roles.ts';
import { roleName } from './rbac.ts';

type Role = RoleTemplate | GlobalRole;

function takenIn({ status }: Role): string[] {
  const placements = Object.values(status?.remote ?? {}).flat();
  return placements.flatMap(({ cluster, obstacle }) =>
    obstacle?.reason === 'Conflict' ? cluster : [],
  );
}

/** To read each role's status instead would wake all its bindings whenever a cluster confirms. */
const byName = {
  name: 'taken',
  keys: (role: Role) => (takenIn(role).length > 0 ? [roleName(role)] : []),
};

export const takenIndexes: Index<Role>[] = [
  defineIndex({ ...byName, kind: RoleTemplate }),
  defineIndex({ ...byName, kind: GlobalRole }),
];

/** By the name of the ClusterRole, the clusters in which it is not ours. */
export async function takenAmong(
  names: readonly string[],
  ctx: Pick<Context<Index<Role>>, 'lookup'>,
): Promise<Map<string, string[]>> {
  const roles = await Promise.all(takenIndexes.map((index) => ctx.lookup(index, names)));
  return new Map(roles.flat().map((role) => [roleName(role), takenIn(role)]));
}
