import * as z from 'zod';
import { digest } from '../../../shared/util/digest.ts';
import type { Cell } from '../../cell/cell.ts';

/** Where an EKS cluster is, and the CAs that it has: two, while EKS rotates them. */
const Endpoint = z.object({ server: z.string(), ca: z.string() });
export type Endpoint = z.infer<typeof Endpoint>;

/** `at` is when a process last set out to describe the cluster. */
const Described = Endpoint.extend({ at: z.number() });

const rowLifetimeSeconds = 7 * 86_400;

/**
 * What EKS has said of each cluster, kept in the ledger. Every process serves every cluster, and EKS
 * throttles them if each asks for itself. Only `reconcile` can write there, and so say where a token goes.
 * Of those who find it too old, one describes the cluster, and the rest go on with what there is.
 */
export async function endpointOf(
  { ledgerTable: table, clock }: Pick<Cell, 'ledgerTable' | 'clock'>,
  id: string,
  maxAgeMs: number,
  describe: () => Promise<Endpoint>,
): Promise<Endpoint> {
  const key = { pk: `endpoint#${digest(id)}`, sk: 'eks' };
  const now = clock.now();
  const stamp = { ...key, at: now, expires: Math.floor(now / 1000) + rowLifetimeSeconds };
  // A cluster is reached without the ledger too.
  const last = Described.safeParse(await table.get(key).catch(() => undefined)).data;
  if (last) {
    // A date in the future must not keep a row in use.
    if (Math.abs(now - last.at) < maxAgeMs) return last;
    const claim = table.putIf({ ...last, ...stamp }, { attribute: 'at', value: last.at });
    if (!(await claim.catch(() => true))) return last;
  }
  try {
    const endpoint = await describe();
    await table.write([{ ...endpoint, ...stamp }]).catch(() => undefined);
    return endpoint;
  } catch (error) {
    // A cluster outlasts an outage of the EKS API.
    if (last) return last;
    throw error;
  }
}
