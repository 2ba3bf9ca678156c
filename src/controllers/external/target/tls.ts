import { TerminalError } from '../../../shared/index.ts';
import type { Data } from '../data/keys.ts';
import { dataOf, typeOf } from './kinds.ts';
import type { Target } from './target.ts';

/** `filterPEM` gives nothing for a key of another type, and the API server takes an empty value. */
export async function refuseEmptyingTls(target: Target, data: Data): Promise<void> {
  for (const key of ['tls.crt', 'tls.key']) {
    const live = data.get(key)?.length === 0 ? await target.live() : undefined;
    if (!live || typeOf(live) !== 'kubernetes.io/tls' || !dataOf(live).get(key)?.length) continue;
    throw new TerminalError(
      'EmptyValue',
      `${key} would become empty, so ${target.title} stays as it is. Correct the source or the template. To empty it on purpose, delete the Secret.`,
    );
  }
}
