// The reference of each kind's fields, from the CRDs that are installed.
import * as z from 'zod';
import app from '../../src/app.ts';
import { accessControllers } from '../../src/controllers/index.ts';
import { defineApp, type App } from '../../src/shared/index.ts';
import { crdsOf } from '../../src/tools/build/crds.ts';
import type { CrdSchema } from '../../src/tools/build/schema/crd-schema.ts';
import { FieldTables } from './fields/tables.ts';
import { code, table } from './markdown.ts';

const Version = z.object({
  name: z.string(),
  schema: z.object({ openAPIV3Schema: z.custom<CrdSchema>() }),
});

const CrdSpec = z.object({
  group: z.string(),
  scope: z.string(),
  names: z.object({ kind: z.string(), shortNames: z.array(z.string()).default([]) }),
  versions: z.tuple([Version]),
});

interface DocumentedKind {
  kind: string;
  apiVersion: string;
  scope: string;
  shortNames: string;
  file: string;
  schema: CrdSchema;
}

const bundledApp = (): App =>
  defineApp({ controllers: [...app.controllers, ...accessControllers()] });

/** Markdown by path from the repository's root. Throws if a field has no description. */
export function fieldPages(documented: App = bundledApp()): Record<string, string> {
  const kinds = crdsOf(documented).map(({ spec }) => kindOf(CrdSpec.parse(spec)));
  const tables = new FieldTables();
  const pages = kinds.map((kind) => [kind.file, kindPage(kind, tables)] as const);
  return Object.fromEntries(
    [['README.md', indexPage(kinds)] as const, ...pages].map(([file, text]) => [
      `docs/reference/fields/${file}`,
      text,
    ]),
  );
}

function kindOf({ group, scope, names, versions }: z.infer<typeof CrdSpec>): DocumentedKind {
  const [{ name: version, schema }] = versions;
  return {
    kind: names.kind,
    apiVersion: `${group}/${version}`,
    scope,
    shortNames: names.shortNames.map(code).join(', '),
    file: `${names.kind.toLowerCase()}.md`,
    schema: schema.openAPIV3Schema,
  };
}

function indexPage(kinds: DocumentedKind[]): string {
  const groups = [...Map.groupBy(kinds, ({ apiVersion }) => apiVersion)];
  const sections = groups.flatMap(([apiVersion, members]) => [
    `## ${apiVersion}`,
    table(
      ['Kind', 'Short name', 'Scope', 'Description'],
      members.map(({ kind, file, shortNames, scope, schema }) => [
        `[${kind}](${file})`,
        shortNames,
        scope,
        schema.description ?? '',
      ]),
    ),
  ]);
  const intro =
    'Each kind has a page that lists its fields. `kubectl explain` shows the same descriptions, and `kubectl get outrigger` lists the objects of all these kinds.';
  return `${['# Kinds and their fields', intro, ...sections].join('\n\n')}\n`;
}

function kindPage(documented: DocumentedKind, tables: FieldTables): string {
  const { kind, file, apiVersion, scope, shortNames, schema } = documented;
  const facts = [
    `- API version: \`${apiVersion}\``,
    `- Scope: ${scope}`,
    ...(shortNames ? [`- Short name: ${shortNames}`] : []),
  ];
  const sections = Object.entries(schema.properties ?? {}).flatMap(([name, part]) =>
    tables.section({ kind, file, heading: name, path: name }, part),
  );
  const legend =
    'A required field is required only when its parent is present. `[]` stands for each item of a list, and `*` for each value of a map. See also [all kinds](README.md) and [the reasons in status](../reasons.md).';
  return `${[`# ${kind}`, schema.description ?? '', facts.join('\n'), legend, ...sections].join('\n\n')}\n`;
}
