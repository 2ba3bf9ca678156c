import { Document, isMap, isScalar } from 'yaml';
import type { Needs } from '../../../providers/grants.ts';
import { matchesGlob } from '../../../shared/util/glob.ts';
import type { Need } from './needs.ts';

const explanations: Record<string, string> = {
  grants: " Add these to the cluster's entry in outrigger.yaml.",
  trust:
    " Each of these roles must trust the cluster's readerRoleArn, where it trusts ESO's role now.",
  tokenAccounts: " For the chart's values.",
};

/** As YAML. Namespaces that need the same share a grant. */
export function grantsText(needs: readonly Need[]): string {
  const own = [...Map.groupBy(needs, ({ namespace }) => namespace)].flatMap(([namespace, all]) =>
    grantsOf(all).map((grant) => ({ namespace, grant })),
  );
  const grants = [...Map.groupBy(own, ({ grant }) => JSON.stringify(grant)).values()].map(
    (same) => ({
      namespaces: uncovered(same.map(({ namespace }) => namespace)),
      ...same[0]?.grant,
    }),
  );
  const document = new Document(
    {
      grants,
      ...withoutEmpty({
        trust: distinct(needs.map(({ login }) => login.roles?.[0])),
        tokenAccounts: distinct(needs.map(({ account }) => account)),
      }),
    },
    { aliasDuplicateObjects: false },
  );
  for (const { key } of isMap(document.contents) ? document.contents.items : []) {
    if (isScalar(key)) key.commentBefore = explanations[String(key.value)];
  }
  return document.toString({ lineWidth: 0 });
}

/** A grant covers each of its keys in all of its scope, such as accounts and regions, so each scope gets its own. */
function grantsOf(needs: Need[]): Needs[] {
  const byScope = Map.groupBy(
    needs.flatMap(({ key }) => key ?? []),
    ({ scope }) => JSON.stringify(scope),
  );
  const ofKeys = [...byScope.values()].map((near) =>
    merged(near.flatMap(({ scope, keys }) => [scope, keys])),
  );
  const ofLogins = Object.fromEntries(
    Object.entries(merged(needs.map(({ login }) => login))).sort(([a], [b]) => a.localeCompare(b)),
  );
  return [...ofKeys, ofLogins].map(withoutEmpty).filter((grant) => Object.keys(grant).length > 0);
}

function merged(all: Needs[]): Needs {
  const fields = [...new Set(all.flatMap((each) => Object.keys(each)))];
  return Object.fromEntries(
    fields.map((field) => [field, uncovered(all.flatMap((each) => each[field] ?? []))]),
  );
}

/** Without those that another covers. */
function uncovered(patterns: string[]): string[] {
  const names = distinct(patterns);
  const wide = names.filter((name) => name.endsWith('*'));
  return names.filter((name) => !wide.some((other) => other !== name && matchesGlob(other, name)));
}

const distinct = (texts: (string | undefined)[]): string[] =>
  [...new Set(texts.flatMap((text) => text || []))].sort();

const withoutEmpty = (lists: Needs): Needs =>
  Object.fromEntries(Object.entries(lists).filter(([, list]) => list.length > 0));
