import { createPrivateKey, type KeyObject } from 'node:crypto';
import type { Budget } from '../budget.ts';
import { attempt, refuse } from '../errors.ts';
import { fromBase64 } from '../functions/encodings.ts';

export interface Block {
  type: string;
  headers?: string[];
  bytes: Buffer;
}

/** Skips whatever is not a well-formed block, as Go does. */
export function blocksOf(text: string, budget: Budget): Block[] {
  budget.spend(text.length / 2);
  return text
    .split('-----BEGIN ')
    .slice(1)
    .flatMap((part) => {
      const [first = '', ...lines] = part.split('\n').map((line) => line.trim());
      const end = lines.indexOf(`-----END ${first}`);
      if (end < 0 || !first.endsWith('-----')) return [];
      const body = lines.slice(0, end);
      const encoded = body.filter((line) => !line.includes(':')).join('');
      const bytes = fromBase64(encoded.replace(/[ \t]+/g, ''));
      const headers = body.filter((line) => line.includes(':'));
      return bytes ? [{ type: first.slice(0, -5), headers, bytes }] : [];
    });
}

export function pemOf({ type, headers = [], bytes }: Block): string {
  const head = headers.length > 0 ? `${headers.join('\n')}\n\n` : '';
  const body = bytes.toString('base64').replace(/.{1,64}/g, '$&\n');
  return `-----BEGIN ${type}-----\n${head}${body}-----END ${type}-----\n`;
}

export const stepsPerKey = 10_000;
const largestKeyBytes = 5000;

export function privateKeyOf(text: string, budget: Budget): KeyObject {
  const block = blocksOf(text, budget).find(({ type }) => type.endsWith('PRIVATE KEY'));
  return keyOfDer(block?.bytes ?? refuse('the string holds no private key in PEM'), budget);
}

/** The bytes decide the format, as tools often get the label wrong. */
export function keyOfDer(key: Buffer, budget: Budget): KeyObject {
  if (key.length > largestKeyBytes) refuse('the key is larger than RSA of 8,192 bits');
  budget.spend(stepsPerKey);
  const read = (type: 'pkcs8' | 'pkcs1' | 'sec1'): KeyObject =>
    createPrivateKey({ key, type, format: 'der' });
  for (const type of ['pkcs8', 'pkcs1'] as const) {
    try {
      return read(type);
    } catch {
      // The next format may fit.
    }
  }
  return attempt('the private key is damaged or encrypted', () => read('sec1'));
}

/** What it costs to sign or decrypt, which grows with the cube of an RSA key's size. */
export function stepsToUse(key: KeyObject): number {
  return 10_000 * ((key.asymmetricKeyDetails?.modulusLength ?? 2048) / 2048) ** 3;
}

export function pkcs8Of(key: KeyObject): string {
  return key.export({ type: 'pkcs8', format: 'pem' }).toString();
}
