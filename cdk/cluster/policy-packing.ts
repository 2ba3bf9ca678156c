import type { Statement } from '../../src/tools/build/infrastructure.ts';

/** IAM's default for a role. */
export const mostPolicies = 10;

const room = 6144 - JSON.stringify({ Version: '2012-10-17', Statement: [] }).length;

/** With its comma. A token is as a rule longer than what it stands for, but a key's ARN is not. */
function sizeOf(statement: Statement): number {
  const unknownArns = statement.Resource.filter(
    (resource) => !resource.startsWith('arn:') && resource !== '*',
  );
  return JSON.stringify(statement).length + 1 + unknownArns.length * 100;
}

/** Spreads statements over managed policies. The denials come first, so none is ever absent while others change. */
export function packed(statements: readonly Statement[]): Statement[][] {
  const policies: { statements: Statement[]; size: number }[] = [];
  const ordered = statements.toSorted(
    (a, b) => Number(b.Effect === 'Deny') - Number(a.Effect === 'Deny'),
  );
  for (const statement of ordered.flatMap(split)) {
    const size = sizeOf(statement);
    const last = policies.at(-1);
    if (last && last.size + size <= room) {
      last.statements.push(statement);
      last.size += size;
    } else policies.push({ statements: [statement], size });
  }
  return policies.map((policy) => policy.statements);
}

/** Any one of its resources, or of a condition's values, is enough, so two halves mean the same as the whole. */
function split(statement: Statement): Statement[] {
  if (sizeOf(statement) <= room) return [statement];
  const { Resource, Condition } = statement;
  const lists = [
    { values: Resource, with: (values: string[]) => ({ ...statement, Resource: values }) },
    ...Object.entries(Condition?.StringLike ?? {}).map(([key, values]) => ({
      values,
      with: (half: string[]) => ({
        ...statement,
        Condition: { StringLike: { ...Condition?.StringLike, [key]: half } },
      }),
    })),
  ];
  const [longest] = lists
    .filter(({ values }) => values.length > 1)
    .sort((a, b) => b.values.join().length - a.values.join().length);
  if (!longest) return [statement];
  const middle = Math.ceil(longest.values.length / 2);
  return [longest.values.slice(0, middle), longest.values.slice(middle)]
    .map(longest.with)
    .flatMap(split);
}
