import { isUtf8 } from 'node:buffer';
import { TerminalError } from '../../../shared/index.ts';
import type { DecodingStrategy } from '../kinds/entries.ts';

const alphabets = { Base64: /^[A-Za-z0-9+/]*={0,2}$/, Base64URL: /^[A-Za-z0-9_-]*={0,2}$/ };

/** As Go decodes: the padding is needed, and line breaks are passed over. */
export function decoded(
  bytes: Uint8Array,
  strategy: DecodingStrategy,
  what: string,
  warn: (warning: string) => void,
): Uint8Array {
  if (strategy === 'None') return bytes;
  const text = Buffer.from(bytes)
    .toString('latin1')
    .replace(/[\r\n]/g, '');
  const tried = strategy === 'Auto' ? Object.values(alphabets) : [alphabets[strategy]];
  if (text.length % 4 !== 0 || !tried.some((alphabet) => alphabet.test(text))) {
    if (strategy === 'Auto') return bytes;
    throw new TerminalError(
      'InvalidEncoding',
      `${what} is not ${strategy} with padding. Store it in that encoding, or choose another decoding.`,
    );
  }
  const result = Buffer.from(text, 'base64');
  if (strategy === 'Auto' && !isUtf8(result)) {
    warn(
      `${what} was taken for base64, and gave bytes that are not text. If it is plain, use None, not Auto.`,
    );
  }
  return result;
}
