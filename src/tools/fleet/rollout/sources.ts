// What a SOURCE on the command line stands for.
import { providers } from '../../../providers/index.ts';
import { InputError } from '../../generate/errors.ts';
import type { Reader } from '../readers.ts';

const backends = providers.flatMap(({ storeNames = [] }) => storeNames);

export interface SourceName {
  /** As a spec writes it. */
  source: string;
  /** The start of its locations. Empty for any. */
  backend: string;
}

/** A store's name, in any case if it is a bundled one, and then perhaps more of a location. */
export function sourceName(source: string, backend = ''): SourceName {
  if (!source.trim()) throw new InputError('Give the source, such as shared/db.');
  const [typed = '', ...more] = backend.split('/');
  const known = backends.find(
    (each) => each.toLowerCase() === typed.toLowerCase().replace(/[-_ ]/g, ''),
  );
  return { source: source.trim(), backend: [known ?? typed, ...more].join('/') };
}

export const backendOf = (location: string): string => location.replace(/\/.*/s, '');

type Spelling = Record<'key' | 'location', string>;

const endsIn = (path: string, name: string): boolean =>
  `/${path}`.endsWith(`/${name.replace(/^\//, '')}`);

/** In AWS, the whole name is known even if the spec gives an ARN. */
function wholeName({ key, location }: Spelling): string {
  const [, inAws] = /^\w+\/\d{12}\/[^/]+\/(.+)/s.exec(location) ?? [];
  return inAws ?? (endsIn(location, key) ? key : '');
}

/** A source may be given with more of its location than its name, but never with less: `db` is not `shared/db`. */
export function isSpelling(source: string, spelling: Spelling): boolean {
  const name = wholeName(spelling);
  return endsIn(spelling.location, source) && (name === '' || endsIn(source, name));
}

/** All who read the source, however they spell it. */
export function readersOfSource(all: readonly Reader[], { source, backend }: SourceName): Reader[] {
  const known = new Set([
    ...backends,
    ...all.map(({ source: { location } }) => backendOf(location)),
  ]);
  if (backend && !known.has(backendOf(backend)))
    throw new InputError(`Give --backend one of: ${[...known].join(', ')}.`);
  const within = all.filter(({ source: { location } }) => location.startsWith(backend));
  const exact = within.filter(
    ({ source: { key, location } }) => key === source || location === source,
  );
  const named =
    exact.length > 0
      ? exact
      : within.filter((each) => each.specKey === source || isSpelling(source, each.source));

  const locations = new Set(named.map(({ source: { location } }) => location));
  const types = new Set(Array.from(locations, backendOf));
  if (types.size > 1)
    throw new InputError(`${source} is read from ${[...types].join(' and ')}. Give --backend.`);
  if (exact.length === 0 && locations.size > 1) {
    throw new InputError(`${source} may be any of these. Give one: ${[...locations].join(', ')}.`);
  }
  const ids = new Set(named.flatMap((each) => storedIdOf(each) ?? []));
  return within.filter(
    (each) => locations.has(each.source.location) || ids.has(storedIdOf(each) ?? ''),
  );
}

/** In 1Password and Bitwarden, a key has a name and an id, and only a read tells that they are one. */
function storedIdOf({ source: { revision = '' } }: Reader): string | undefined {
  return /@([a-z0-9]{26}|[0-9a-f]{8}-[0-9a-f-]{27})$/.exec(revision)?.[1];
}

export function unread(all: readonly Reader[], { source }: SourceName): InputError {
  const similar = all
    .filter((each) => endsIn(each.source.location, source))
    .map((each) => wholeName(each.source));
  const names = [...new Set(similar)].filter(Boolean).slice(0, 3);
  const advice =
    names.length > 0
      ? `Did you mean ${names.join(' or ')}?`
      : 'To see the sources of a Secret, run: outrigger trace secret/NAME';
  return new InputError(`No object has read ${source}. ${advice}`);
}
