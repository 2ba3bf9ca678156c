// What counts as missing, and how a refusal shows in status.
import type { Context, Kind, Live, ObjectOf, Outcome } from '../../shared/index.ts';

/** One that is being deleted counts as gone, or a cluster that is down would keep its access alive in the rest. */
export async function present<K extends Kind>(
  ctx: Pick<Context<K>, 'get'>,
  kind: K,
  name: string,
  namespace?: string,
): Promise<Live<ObjectOf<K>> | undefined> {
  const live = await ctx.get(kind, { namespace, name }, { ignoreStatus: true });
  return live && isPresent(live) ? live : undefined;
}

export const isPresent = ({ metadata }: Live): boolean => !metadata.deletionTimestamp;

/** Why something is not granted. Unless somebody meant that, it is a fault. */
export interface Refusal {
  reason: string;
  message: string;
  isMeant?: true;
}

type Referenced = 'AuthConfig' | 'Cluster' | 'GlobalRole' | 'Project' | 'RoleTemplate' | 'User';

export const notFound = (kind: Referenced, name: string): Refusal => ({
  reason: `${kind}NotFound`,
  message: `The ${kind} ${name} does not exist.`,
});

const mostTold = 5;

/** A fault stalls an object, though all else is applied. With none, a refusal that somebody meant is no failure. */
export function reportOf(
  refusals: readonly Refusal[],
  granted: { reason: string; message: string } | undefined,
): Pick<Outcome, 'ready' | 'stalled'> {
  const messages = [...new Set(refusals.map(({ message }) => message))].slice(0, mostTold);
  const message = [...messages, granted?.message].filter(Boolean).join(' ');
  const fault = refusals.find(({ isMeant }) => !isMeant);
  if (fault) return { stalled: { reason: fault.reason, message } };
  return { ready: { reason: (granted ?? refusals[0])?.reason ?? 'Empty', message } };
}
