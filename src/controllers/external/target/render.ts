import { isUtf8 } from 'node:buffer';
import { TerminalError } from '../../../shared/index.ts';
import { decoded } from '../data/decoding.ts';
import { checkKey, isKey, keyRule, type Data } from '../data/keys.ts';
import type { SyncSpec } from '../kinds/sync.ts';
import type { Template, TemplateFrom } from '../kinds/target.ts';
import type { Templates } from '../templates.ts';
import { quoted, textOf } from '../text.ts';
import type { Content } from './kinds.ts';
import type { Texts } from './metadata.ts';

type Part = 'data' | 'labels' | 'annotations';

export interface RenderTools {
  templates: Templates;
  /** The keys of an object that holds templates, if it exists. */
  load(kind: 'ConfigMap' | 'Secret', name: string): Promise<Data | undefined>;
  warn: (warning: string) => void;
}

/** Whether the name of a key, a label or an annotation may come out of a template, and so be a value. */
export function templatesMakeKeys({ target: { template } }: Pick<SyncSpec, 'target'>): boolean {
  return (template?.templateFrom ?? []).some(
    ({ literal, configMap, secret }) =>
      literal !== undefined ||
      [configMap, secret].some((ref) => ref?.items.some((item) => item.templateAs !== 'Values')),
  );
}

/** The fields that the inline templates seem to ask for. */
export function namesInTemplate({ target: { template } }: Pick<SyncSpec, 'target'>): string[] {
  const {
    data = {},
    templateFrom = [],
    metadata: { labels = {}, annotations = {} } = {},
  } = template ?? {};
  const texts = [data, labels, annotations].flatMap((each) => Object.values(each));
  return [...texts, ...templateFrom.flatMap(({ literal }) => literal ?? [])].flatMap(namesIn);
}

export const namesIn = (template: string): string[] =>
  template
    .match(/\{\{[^}]*/g)
    ?.join(' ')
    .match(/(?<=\.)\w+/g) ?? [];

/** Nothing, if a `templateFrom[].target` is the path of some other field. */
const partOf = (target: string): string | undefined =>
  /^(?:data|(?:metadata\.)?(?:labels|annotations))$/i
    .exec(target)?.[0]
    .toLowerCase()
    .replace('metadata.', '');

export const isPath = (target: string): boolean => partOf(target) === undefined;

export const keepsFetched = ({ mergePolicy, data = {}, templateFrom = [] }: Template): boolean =>
  mergePolicy === 'Merge' || Object.keys(data).length + templateFrom.length === 0;

/** Each later part wins: the fetched keys if they are kept, `templateFrom` in order, and the rest. */
export async function render(
  template: Template,
  fetched: Data,
  tools: RenderTools,
  withFetched = keepsFetched(template),
): Promise<Content> {
  const { data = {}, templateFrom = [], metadata } = template;
  for (const key of Object.keys(data)) checkKey(key, 'spec.target.template.data');

  async function part(name: Part, field: string, inline: Texts = {}): Promise<Data> {
    const result = await fromSources(name, templateFrom, fetched, tools);
    for (const [key, text] of Object.entries(inline)) {
      const where = `spec.target.template.${field}[${quoted(key)}]`;
      result.set(key, await tools.templates.render(where, text, fetched));
    }
    return result;
  }
  return {
    data: new Map([...(withFetched ? fetched : []), ...(await part('data', 'data', data))]),
    labels: asTexts(await part('labels', 'metadata.labels', metadata?.labels)),
    annotations: asTexts(await part('annotations', 'metadata.annotations', metadata?.annotations)),
  };
}

async function fromSources(
  part: Part,
  sources: TemplateFrom[],
  fetched: Data,
  tools: RenderTools,
): Promise<Data> {
  const result: Data = new Map();
  for (const [index, source] of sources.entries()) {
    if (partOf(source.target) !== part) continue;
    const where = `spec.target.template.templateFrom[${index}]`;
    for await (const [key, bytes] of outputsOf(source, where, fetched, tools)) {
      // The key came out of a template, so it may be a value, and no message may show it.
      if (part === 'data' && !isKey(key)) {
        throw new TerminalError('InvalidKey', `${where} gives an invalid key name. ${keyRule}`);
      }
      result.set(
        key,
        decoded(bytes, source.valuesDecodingStrategy, `${where}: a value`, tools.warn),
      );
    }
  }
  return result;
}

async function* outputsOf(
  source: TemplateFrom,
  where: string,
  fetched: Data,
  tools: RenderTools,
): AsyncIterable<[string, Uint8Array]> {
  for await (const { origin, text, key } of templatesIn(source, where, tools)) {
    if (key === undefined) yield* await tools.templates.renderMap(origin, text, fetched);
    else yield [key, await tools.templates.render(origin, text, fetched)];
  }
}

/** The output of one with a `key` is that key's value. That of any other is YAML. */
export async function* templatesIn(
  { configMap, secret, literal }: TemplateFrom,
  where: string,
  tools: RenderTools,
): AsyncIterable<{ origin: string; text: string | Uint8Array; key?: string }> {
  for (const [kind, ref] of [
    ['ConfigMap', configMap],
    ['Secret', secret],
  ] as const) {
    if (!ref) continue;
    const stored = await tools.load(kind, ref.name);
    if (!stored) throw notFound(`${where}: ${kind} ${ref.name} does not exist`);
    for (const { key, templateAs } of ref.items) {
      const text = stored.get(key);
      if (!text) throw notFound(`${where}: ${kind} ${ref.name} has no key ${key}`);
      const origin = `${kind} ${ref.name}, key ${key}`;
      yield { origin, text, key: templateAs === 'Values' ? key : undefined };
    }
  }
  if (literal !== undefined) yield { origin: `${where}.literal`, text: literal };
}

function asTexts(data: Data): Texts {
  if (!data.values().every((bytes) => isUtf8(bytes))) {
    const message =
      'A template gives a label or an annotation that is not text. Pipe it to b64enc.';
    throw new TerminalError('TemplateError', message);
  }
  return Object.fromEntries([...data].map(([key, bytes]) => [key, textOf(bytes)]));
}

function notFound(fault: string): TerminalError {
  return new TerminalError('TemplateNotFound', `${fault}. Create it, or correct the reference.`);
}
