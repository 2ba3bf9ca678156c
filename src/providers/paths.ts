import { invalidKey } from './faults.ts';

const maxBytes = 512;

/** A key of Vault or Consul without its idle slashes. None can leave its place in a URL. */
export function cleanPath(key: string): string {
  const segments = key.split('/').filter(Boolean);
  const isSound =
    Buffer.byteLength(key) <= maxBytes &&
    !/[%?#\\\p{Cc}\p{Cs}]/u.test(key) &&
    segments.every((segment) => segment !== '.' && segment !== '..');
  if (isSound) return segments.join('/');
  throw invalidKey(
    key,
    `a path: one has up to ${maxBytes} bytes, no segment . or .., and no %, ?, #, \\ or control character`,
  );
}

export const asFolder = (path: string): string => (path === '' ? '' : `${path}/`);
