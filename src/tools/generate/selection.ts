import { isDeepStrictEqual } from 'node:util';
import { nameOf, type Crd, type Version } from './crd.ts';
import type { KindSchema } from './declarations.ts';
import { InputError } from './errors.ts';

/** What one `--crd` asks for. */
export interface Choice {
  nameOrGroup: string;
  version?: string;
}

const mostListed = 20;

export function parseChoice(text: string): Choice {
  const [, nameOrGroup, version] = /^([^/]+)(?:\/([^/]+))?$/.exec(text.trim().toLowerCase()) ?? [];
  if (nameOrGroup) return { nameOrGroup, version };
  throw new InputError(`--crd takes NAME, GROUP, NAME/VERSION or GROUP/VERSION, not "${text}".`);
}

/** All the names, if nothing is chosen. A choice that matches none of them is a fault. */
export function chosenNames(names: readonly string[], choices: readonly Choice[]): string[] {
  const unmatched = choices.find((choice) => !names.some((name) => covers(choice, name)));
  if (unmatched) throw unknownChoice(unmatched, names);
  return names.filter((name) => choices.length === 0 || choices.some((each) => covers(each, name)));
}

/** One version of each chosen CRD. */
export function chosenKinds(crds: readonly Crd[], choices: readonly Choice[]): KindSchema[] {
  const copies = Map.groupBy(crds, nameOf);
  const chosen = chosenNames([...copies.keys()], choices).flatMap((name) =>
    onlyCopy(copies.get(name) ?? []),
  );
  for (const choice of choices) checkServed(choice, chosen);
  return chosen.flatMap((crd) => {
    const { group, names, scope } = crd.spec;
    return versionOf(crd, choices).map(({ name, schema }) => ({
      ...names,
      apiVersion: `${group}/${name}`,
      namespaced: scope === 'Namespaced',
      schema: schema.openAPIV3Schema,
    }));
  });
}

function covers({ nameOrGroup }: Choice, name: string): boolean {
  return nameOrGroup === name || nameOrGroup === groupIn(name);
}

function groupIn(name: string): string {
  return name.slice(name.indexOf('.') + 1);
}

function unknownChoice({ nameOrGroup }: Choice, names: readonly string[]): InputError {
  const near = names.filter(
    (name) => name.includes(nameOrGroup) || groupIn(name) === groupIn(nameOrGroup),
  );
  const known = [...new Set(near.length > 0 ? near : names.map(groupIn))].sort();
  const more = known.length > mostListed ? ` and ${known.length - mostListed} more` : '';
  const hint = near.length > 0 ? 'The nearest are' : 'The groups are';
  return new InputError(
    `No CRD has the name or group ${nameOrGroup}. ${hint}: ${known.slice(0, mostListed).join(', ')}${more}.`,
  );
}

/** A project often has its CRDs both as single files and as a bundle. */
function onlyCopy([first, ...others]: readonly Crd[]): Crd[] {
  if (!first) return [];
  const other = others.find(({ spec }) => !isDeepStrictEqual(spec, first.spec));
  if (!other) return [first];
  throw new InputError(
    `${nameOf(first)} is at ${first.origin} and, differently, at ${other.origin}. Give only one of them.`,
  );
}

function served({ spec }: Crd): Version[] {
  return spec.versions.filter((version) => version.served);
}

function checkServed(choice: Choice, crds: readonly Crd[]): void {
  const versions = crds.filter((crd) => covers(choice, nameOf(crd))).flatMap(served);
  const names = [...new Set(versions.map(({ name }) => name))];
  if (choice.version === undefined || names.includes(choice.version)) return;
  throw new InputError(
    `${choice.nameOrGroup} does not serve ${choice.version}. It serves: ${names.join(', ') || 'none'}.`,
  );
}

/** Gives none if the CRD was chosen only by a version of its group that it does not serve. */
function versionOf(crd: Crd, choices: readonly Choice[]): Version[] {
  const name = nameOf(crd);
  const byName = choices.filter(({ nameOrGroup }) => nameOrGroup === name);
  const own = byName.length > 0 ? byName : choices.filter((choice) => covers(choice, name));
  const asked = served(crd).filter((each) => own.some(({ version }) => version === each.name));
  if (asked.length > 1) {
    throw new InputError(`${name} is chosen in more than one version. Choose one.`);
  }
  const onlyByVersion = own.length > 0 && own.every(({ version }) => version !== undefined);
  return asked.length > 0 || onlyByVersion ? asked : [defaultVersion(crd)];
}

function defaultVersion(crd: Crd): Version {
  const versions = served(crd);
  const version = versions.length === 1 ? versions[0] : versions.find(({ storage }) => storage);
  if (version) return version;
  const name = nameOf(crd);
  const options = versions.map((each) => `--crd ${name}/${each.name}`).join(' or ');
  throw new InputError(
    options
      ? `${crd.origin}: ${name} does not serve its storage version. Give ${options}.`
      : `${crd.origin}: ${name} serves no version. Choose the other CRDs with --crd.`,
  );
}
