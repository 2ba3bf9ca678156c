import { Document, isMap, isScalar } from 'yaml';
import type { Address } from '../../../providers/grants/check.ts';
import { matches } from '../../../providers/grants/patterns.ts';
import type { Need } from './needs.ts';

const explanations: Record<string, string> = {
  grants: " For the cluster's entry in outrigger.yaml, or for addCluster.",
  trust:
    " Each of these roles must trust the cluster's readerRoleArn, where it trusts ESO's role now.",
  tokenAccounts: " For the chart's values.",
};

type Lists = Record<string, string[]>;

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
        trust: distinct(needs.map(({ roles }) => roles?.[0])),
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

/** A grant covers each of its keys in each of its accounts and regions, so each pair gets its own. */
function grantsOf(needs: Need[]): Lists[] {
  const keys = needs.flatMap(({ key }) => key ?? []);
  const ofKeys = [
    ...Map.groupBy(keys, ({ account, region }) => `${account}/${region}`).values(),
  ].map((near) => ({
    accounts: distinct(near.map(({ account }) => account)),
    regions: distinct(near.map(({ region }) => region)),
    secretsManager: patternsOf(near, 'SecretsManager'),
    parameterStore: patternsOf(near, 'ParameterStore'),
  }));
  const ofLogins = {
    roles: distinct(needs.flatMap(({ roles }) => roles)),
    servers: distinct(needs.map(({ server }) => server)),
  };
  return [...ofKeys, ofLogins].map(withoutEmpty).filter((grant) => Object.keys(grant).length > 0);
}

const patternsOf = (keys: Address[], service: Address['service']): string[] =>
  uncovered(keys.filter((key) => key.service === service).map(({ name }) => name));

/** Without those that another covers. */
function uncovered(patterns: string[]): string[] {
  const names = distinct(patterns);
  const wide = names.filter((name) => name.endsWith('*'));
  return names.filter((name) => !wide.some((other) => other !== name && matches(other, name)));
}

const distinct = (texts: (string | undefined)[]): string[] =>
  [...new Set(texts.flatMap((text) => text || []))].sort();

const withoutEmpty = (lists: Lists): Lists =>
  Object.fromEntries(Object.entries(lists).filter(([, list]) => list.length > 0));
