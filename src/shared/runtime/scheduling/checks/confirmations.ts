import * as z from 'zod';
import { digest } from '../../../util/digest.ts';
import type { Batch } from '../../batch.ts';
import { dependencyId, type Check, type Round } from '../../dependencies/records.ts';
import type { Collection, Host } from '../../ports.ts';
import { cellSeconds, isShared } from './schedule.ts';

/** The versions that one page of some cluster's round found to be current, as digests. */
export const Confirmed = z.object({ at: z.number(), digests: z.string() });
type Confirmed = z.infer<typeof Confirmed>;

/** So that to read them all never costs more than a few calls to a store. */
const mostConfirmations = 100_000;

const digestOf = (check: Check, version: string): string =>
  Buffer.from(digest(dependencyId(check), version), 'hex').toString('base64', 0, 6);

/**
 * What the cell's clusters have learnt in this interval, so that a store is asked about a source once and
 * not once for each cluster. They only spare a question: a cluster that finds none asks for itself.
 */
export class Confirmations {
  readonly #host: Host;
  readonly #records: Collection<Confirmed> | undefined;
  readonly #since: number;
  #known: Promise<Set<string>> | undefined;

  constructor({ host, clusters }: Batch, round: Round, since = 0) {
    const interval = `${round.everySeconds}#${intervalOf(host, round)}`;
    this.#host = host;
    this.#since = since;
    if (isShared(host, round))
      this.#records = clusters.derived.collection(Confirmed, 'confirmed', interval);
  }

  async has(check: Check, version: string): Promise<boolean> {
    return (await this.#load()).has(digestOf(check, version));
  }

  /** `at` is when the store was asked. */
  async add(answers: readonly [Check, version: string][], at: number): Promise<void> {
    if (answers.length === 0 || (await this.#load()).size >= mostConfirmations) return;
    const digests = answers.map((answer) => digestOf(...answer)).join(' ');
    await this.#records?.put(this.#host.random.id(), { at, digests });
  }

  #load(): Promise<Set<string>> {
    const load = async (): Promise<Set<string>> => {
      const records = [...((await this.#records?.all({ mayLag: true }))?.values() ?? [])];
      const recent = records.filter(({ at }) => at >= this.#since);
      return new Set(recent.flatMap(({ digests }) => digests.split(' ')));
    };
    return (this.#known ??= load());
  }
}

export function intervalOf(host: Host, round: Round): number {
  return Math.floor(cellSeconds(host, round) / round.everySeconds);
}
