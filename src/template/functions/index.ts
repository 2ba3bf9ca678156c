import { named, refuse } from '../errors.ts';
import type { TemplateFunction } from '../values.ts';
import { builtins } from './builtins.ts';
import type { Functions } from './define.ts';
import { dicts } from './dicts.ts';
import { encodings } from './encodings.ts';
import { lists } from './lists.ts';
import { logic } from './logic.ts';
import { numbers } from './numbers.ts';
import { random } from './random.ts';
import { paths } from './text/paths.ts';
import { strings } from './text/strings.ts';
import { words } from './text/words.ts';

const common = new Map(
  [builtins, dicts, encodings, lists, logic, numbers, paths, random, strings, words].flatMap(
    (group) => Object.entries(group),
  ),
);

/** The names that each group of heavy or rare functions answers to, and how to load it. */
const groups: [RegExp, () => Promise<Functions>][] = [
  [/^(regex|mustRegex)/, async () => (await import('./text/regexps.ts')).loadRegexpFunctions()],
  [/^fromYaml$/, async () => (await import('./yaml.ts')).functions],
  [/^url/, async () => (await import('./text/urls.ts')).functions],
  [/^semver/, async () => (await import('./text/versions.ts')).functions],
  [/date|^(now|ago|duration|unixEpoch)/i, async () => (await import('./dates.ts')).functions],
  [
    /pem|pkcs12|^(filterCertChain|certSANs|rsaDecrypt)$/i,
    async () => (await import('./pem.ts')).functions,
  ],
  [/^(gen|buildCustomCert)/, async () => (await import('./generators.ts')).functions],
  [/crypt|passw/i, async () => (await import('./passwords.ts')).functions],
];

/** Takes the names that a template uses, each with its place. */
export async function loadFunctions(
  names: ReadonlyMap<string, number>,
): Promise<Map<string, TemplateFunction>> {
  const functions = new Map<string, TemplateFunction>();
  for (const [name, at] of names) {
    if (name === 'and' || name === 'or') continue;
    const found = common.get(name) ?? (await load(name));
    if (!found)
      refuse(`unsupported function ${named(name)}: if it is a key, put a dot before it`, at);
    functions.set(name, found);
  }
  return functions;
}

async function load(name: string): Promise<TemplateFunction | undefined> {
  const group = await groups.find(([names]) => names.test(name))?.[1]();
  return group && Object.hasOwn(group, name) ? group[name] : undefined;
}
