import { TerminalError, type Context } from '../../../shared/index.ts';
import { Namespace } from '../../../shared/kinds.ts';
import type { BackendObject, Condition } from '../kinds/backend.ts';
import type { LabelSelector } from '../kinds/fields.ts';
import { patternAt } from '../patterns.ts';

/** Refuses a namespace that a ClusterExternalBackend's conditions leave out. */
export async function checkAdmitted(
  backend: BackendObject,
  name: string,
  ctx: Context<typeof Namespace>,
): Promise<void> {
  if (await admits(backend, name, ctx)) return;
  throw new TerminalError(
    'Forbidden',
    `The conditions of ${backend.kind} ${backend.metadata.name} leave out the namespace ${name}. Add it there, or use another backend.`,
  );
}

export async function admits(
  backend: BackendObject,
  name: string,
  ctx: Context<typeof Namespace>,
): Promise<boolean> {
  const conditions = conditionsOf(backend);
  if (conditions.length === 0) return true;
  if (conditions.some(({ namespaces }) => namespaces?.includes(name))) return true;
  if ((await namePatterns(backend)).some((pattern) => pattern.test(name))) return true;
  const selectors = conditions.flatMap(({ namespaceSelector }) => namespaceSelector ?? []);
  if (selectors.length === 0) return false;
  const namespace = await ctx.get(Namespace, { name }, { ignoreStatus: true });
  return selectors.some((selector) => selects(selector, namespace?.metadata.labels));
}

/** Throws if one is malformed. */
export function namePatterns(backend: BackendObject): Promise<Pick<RegExp, 'test'>[]> {
  const where = `${backend.kind} ${backend.metadata.name}: spec.conditions`;
  const patterns = conditionsOf(backend).flatMap(({ namespaceRegexes = [] }) => namespaceRegexes);
  return Promise.all(patterns.map((pattern) => patternAt(where, pattern)));
}

function conditionsOf(backend: BackendObject): Condition[] {
  return (backend.kind === 'ClusterExternalBackend' && backend.spec.conditions) || [];
}

export function selects(
  { matchLabels = {}, matchExpressions = [] }: LabelSelector,
  labelsByName: Record<string, string> = {},
): boolean {
  const labels = new Map(Object.entries(labelsByName));
  return (
    Object.entries(matchLabels).every(([key, value]) => labels.get(key) === value) &&
    matchExpressions.every(({ key, operator, values = [] }) => {
      if (operator === 'Exists' || operator === 'DoesNotExist') {
        return labels.has(key) === (operator === 'Exists');
      }
      return values.some((value) => value === labels.get(key)) === (operator === 'In');
    })
  );
}
