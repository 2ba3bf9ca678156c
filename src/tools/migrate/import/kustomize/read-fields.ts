// Reads what a kustomization does to its objects.
import { join } from 'node:path';
import { stringify } from 'yaml';
import * as z from 'zod';
import type { Path } from '../../../../controllers/external/eso/fit.ts';
import { ManifestText } from '../../../convert/manifest-text.ts';
import { InputError } from '../../../generate/errors.ts';
import { filesUnder } from '../../../generate/input-files.ts';
import type { YamlDocument } from '../../../generate/yaml/documents.ts';
import { groupOf } from '../../../../shared/kube/kind.ts';
import { isRecord } from '../../../../shared/kube/objects.ts';
import { listAt, textAt, valueAt } from '../../manifests.ts';
import type { InputFile } from '../input-file.ts';
import type { Workspace } from '../workspace.ts';
import type { Overlay, PatchEntry, Replacement, Settings } from './overlay.ts';
import { Selector } from './selectors.ts';

/** Where Kustomize's fields stand. */
export interface Fields {
  holder: InputFile;
  document: YamlDocument;
  at: Path;
  /** What their paths start from. */
  folder: string;
  /** An Application's destination. */
  defaultNamespace?: string;
}

interface Item {
  value: unknown;
  list: Path;
  index: number;
  place: string;
}

type Read = Pick<Overlay, 'patches' | 'settings' | 'replacements' | 'unknowns'>;

export async function readFields(fields: Fields, workspace: Workspace): Promise<Read> {
  const { document, at, defaultNamespace } = fields;
  const settings = { ...settingsIn(valueAt(document.value(), at)), defaultNamespace };
  const read: Read = { patches: [], settings, replacements: [], unknowns: [] };
  const forEach = async (lists: string[], use: (item: Item) => Promise<unknown>): Promise<void> => {
    for (const item of lists.flatMap((name) => itemsOf(fields, name))) {
      await use(item).catch((error: unknown) => {
        if (!(error instanceof InputError)) throw error;
        read.unknowns.push(
          `the entry at ${item.place} cannot be read, and may change it. ${error.message}`,
        );
      });
    }
  };
  const open = async (path: string): Promise<InputFile> => {
    const file = await workspace.read(path);
    if (!file || file instanceof InputError) throw file ?? new InputError(`Cannot read ${path}.`);
    return file;
  };
  const context = { ...fields, workspace, open };

  await forEach(['patchesStrategicMerge', 'patches', 'patchesJson6902'], async (item) =>
    read.patches.push(await patchEntryOf(item, context)),
  );
  await forEach(['replacements', 'vars'], async (item) =>
    read.replacements.push(...(await replacementsOf(item, context))),
  );
  await forEach(['transformers'], async (item) => {
    for (const each of await valuesOf(item, context))
      Object.assign(read.settings, placedBy(each, read.settings));
  });
  await forEach(['configurations', 'transformers', 'crds', 'openapi'], async (item) => {
    if (!(await namesWhatChanges(item, context))) return;
    read.unknowns.push(
      `the entry at ${item.place} names the old operator's kinds or fields, and import cannot work out what the entry does. Replace the entry with patches, or import the output of kubectl kustomize`,
    );
  });
  return read;
}

type Context = Fields & { workspace: Workspace; open: (path: string) => Promise<InputFile> };

function itemsOf({ document, at }: Fields, name: string): Item[] {
  const list = [...at, name];
  const values =
    name === 'openapi'
      ? [textAt(document.value(), ...list, 'path') ?? []].flat()
      : listAt(document.value(), list);
  return values.map((value, index) => {
    return { value, list, index, place: document.placeOf([...list, index]) };
  });
}

/** Some lists take either a file's name or its content. */
const isInline = (text: string): boolean => /[\n{]/.test(text);

async function patchEntryOf({ value, ...item }: Item, context: Context): Promise<PatchEntry> {
  const { holder, document, folder, workspace, open } = context;
  const short = textAt(value);
  const path = short && !isInline(short) ? short : textAt(value, 'path');
  const file = path === undefined ? undefined : await open(join(folder, path));
  const given = valueAt(value, ['patch']) ?? value;
  // Flux once took patches as objects.
  const inline = textAt(given) ?? stringify(given, { version: '1.1' });
  const text = file?.text ?? new ManifestText('patch', inline, workspace.unrendered);
  const notGiven = [holder, file].find((each) => each && !workspace.givenAround(each.path))?.path;
  const entry: PatchEntry = { ...item, holder, document, file, text, notGiven, patches: [] };
  const target = Selector.safeParse(valueAt(value, ['target'])).data;
  const allowsNameChange = valueAt(value, ['options', 'allowNameChange']) === true;
  entry.patches = text.documents.flatMap((each) => {
    const body = each.value();
    return body === null ? [] : { entry, document: each, target, body, allowsNameChange };
  });
  return entry;
}

const Targets = z.array(
  z.object({
    select: Selector,
    reject: z.array(Selector).catch([]),
    fieldPaths: z.array(z.string()).catch(['metadata.name']),
  }),
);

async function replacementsOf({ value, place }: Item, context: Context): Promise<Replacement[]> {
  const path = textAt(value, 'path');
  const file = path === undefined ? undefined : await context.open(join(context.folder, path));
  return (file?.text.documents.flatMap((each) => each.value()) ?? [value]).map((each) => {
    const source = Selector.safeParse(valueAt(each, ['source']) ?? valueAt(each, ['objref'])).data;
    const apiVersion = textAt(each, 'objref', 'apiVersion');
    return {
      place,
      source: source && apiVersion ? { ...source, group: groupOf({ apiVersion }) } : source,
      targets: Targets.catch([]).parse(valueAt(each, ['targets'])),
    };
  });
}

async function namesWhatChanges(item: Item, context: Context): Promise<boolean> {
  const { value, list } = item;
  // A configuration for the kind ExternalSecret fits both. A transformer may do anything to it.
  const changing =
    list.at(-1) === 'transformers'
      ? /external-?secret|secretstore|storeref/i
      : /external-secrets(\.io|-operator)|secretstore|storeref/i;
  const given = textAt(value) ?? '';
  if (!isInline(given) && given.includes('://')) return changing.test(given);
  // Its own name and namespace select nothing.
  return (await valuesOf(item, context)).some((each) =>
    changing.test(JSON.stringify(withoutMetadata(each))),
  );
}

/** The documents of an entry that is their text, a file or a folder. Those at a URL cannot be seen. */
async function valuesOf({ value }: Item, context: Context): Promise<unknown[]> {
  const given = textAt(value) ?? '';
  const valuesIn = ({ documents }: ManifestText): unknown[] => documents.map((one) => one.value());
  if (isInline(given))
    return valuesIn(new ManifestText('entry', given, context.workspace.unrendered));
  if (given.includes('://')) return [];
  const path = join(context.folder, given);
  const values: unknown[] = [];
  for (const each of (await filesUnder(path, 'import')) ?? [path])
    values.push(...valuesIn((await context.open(each)).text));
  return values;
}

/** Kustomize runs a transformer after its own `namespace`. */
function placedBy(transformer: unknown, { defaultNamespace }: Settings): Partial<Settings> {
  const namespace = textAt(transformer, 'metadata', 'namespace');
  if (!namespace || textAt(transformer, 'kind') !== 'NamespaceTransformer') return {};
  return valueAt(transformer, ['unsetOnly']) === true
    ? { defaultNamespace: defaultNamespace ?? namespace }
    : { namespace };
}

const withoutMetadata = (value: unknown): unknown =>
  isRecord(value) ? { ...value, metadata: undefined } : value;

const Texts = z.record(z.string(), z.string()).catch({});

function settingsIn(value: unknown): Settings {
  const textsAt = (...path: Path): Record<string, string> => Texts.parse(valueAt(value, path));
  const pairs = listAt(value, ['labels']).map((_, index) => textsAt('labels', index, 'pairs'));
  return {
    namespace: textAt(value, 'namespace') ?? textAt(value, 'targetNamespace'),
    namePrefix: textAt(value, 'namePrefix'),
    nameSuffix: textAt(value, 'nameSuffix'),
    labels: Object.fromEntries(
      [...pairs, textsAt('commonLabels')].flatMap((it) => Object.entries(it)),
    ),
    annotations: textsAt('commonAnnotations'),
  };
}
