// The API server takes any bytes for a TLS Secret, so a renewal could break a pair that works.
import { createPrivateKey, X509Certificate } from 'node:crypto';
import { TerminalError } from '../../../shared/index.ts';
import type { Data } from '../data/keys.ts';
import { dataOf, typeOf } from './kinds.ts';
import type { Target } from './target.ts';

export async function refuseBreakingTls(target: Target, data: Data): Promise<void> {
  // `filterPEM` gives nothing for a key of another type.
  const emptied = ['tls.crt', 'tls.key'].filter((key) => data.get(key)?.length === 0);
  if (emptied.length === 0 && isPair(data) !== false) return;
  const live = await target.live();
  if (!live || typeOf(live) !== 'kubernetes.io/tls') return;

  const before = dataOf(live);
  const lost = emptied.find((key) => before.get(key)?.length);
  if (lost) {
    throw new TerminalError(
      'EmptyValue',
      `${lost} would become empty, so ${target.title} stays as it is. Check that the source has that part, in a PEM type that the template asks for. If you want it empty, delete the Secret, and Outrigger creates it again that way.`,
    );
  }
  if (emptied.length === 0 && isPair(before)) {
    throw new TerminalError(
      'KeyMismatch',
      `The new tls.key does not belong to the first certificate in the new tls.crt, so ${target.title} stays as it is. Store a certificate and a key that belong together.`,
    );
  }
}

/** Servers take the first certificate for their own. Undefined if either is missing or cannot be read. */
function isPair(data: Data): boolean | undefined {
  const [certificate, key] = [data.get('tls.crt'), data.get('tls.key')];
  if (!certificate || !key) return undefined;
  try {
    return new X509Certificate(certificate).checkPrivateKey(createPrivateKey(Buffer.from(key)));
  } catch {
    return undefined;
  }
}
