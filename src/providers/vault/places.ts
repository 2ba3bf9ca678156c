import { TerminalError } from '../../shared/index.ts';
import { asFolder, cleanPath } from '../paths.ts';
import type { VaultSpec } from './schema.ts';

/** Where a key is: in which engine, and under what name there. */
export interface Place {
  mount: string;
  name: string;
}

/** These would show the backend's token, or Vault's own state, to whoever may use the backend. */
const notAnEngine = /^(sys|auth|identity)\/|\/auth\/token\/lookup/;

/** A key may begin with its mount, and then with `data/`, as the path in Vault's API does. */
export function placeOf({ path: mount, version }: VaultSpec, key: string): Place {
  // A key that is only the mount's name is a secret of that name within it.
  const path = mount && !key.endsWith('/') ? cleanPath(key) : asFolder(cleanPath(key));
  const engine = mount ? cleanPath(mount) : mountIn(path, version);
  const isFull = path.startsWith(`${engine}/`);
  const rest = isFull ? path.slice(engine.length + 1) : path;
  const name = cleanPath(isFull && version === 'v2' ? rest.replace(/^data\//, '') : rest);
  if (!notAnEngine.test(`${engine}/${name}`)) return { mount: engine, name };
  throw new TerminalError('Forbidden', `${engine}/${name} is not in a secrets engine of Vault.`);
}

function mountIn(path: string, version: VaultSpec['version']): string {
  const separator = version === 'v2' && path.includes('/data/') ? '/data/' : '/';
  return path.split(separator)[0] ?? '';
}
