// Changes single lines of an object in a Helm template, unless an action is in the way.
import { isMap, isScalar } from 'yaml';
import {
  adoptAnnotation,
  supersededAnnotation,
} from '../../../../controllers/external/adoption/annotations.ts';
import type { Path } from '../../../../controllers/external/eso/fit.ts';
import { backendKinds } from '../../../../controllers/external/eso/translate.ts';
import { isV1alpha1 } from '../../../../controllers/external/eso/v1alpha1.ts';
import { apiVersion } from '../../../../controllers/external/kinds/fields.ts';
import type { Manifest } from '../../../convert/manifest-text.ts';
import { isPusher, isWriter } from '../../manifests.ts';
import { standDown } from '../successor.ts';
import { columnOf, lineEnd, lineStart, type Action } from './actions.ts';
import { isEmpty, type Field, type Outline } from './outline.ts';

/** Why an object cannot be edited line by line. */
export class NotPlain extends Error {
  readonly offset: number;

  constructor(offset: number, message: string) {
    super(message);
    this.offset = offset;
  }
}

export const inTheWay = ({ start, text }: Action, doing: string): NotPlain =>
  new NotPlain(start, `${text.replace(/\s+/g, ' ')} keeps import from ${doing}`);

interface Edit {
  start: number;
  end: number;
  text: string;
}

const specPathOf = ({ kind }: Manifest): string[] =>
  kind === 'ClusterExternalSecret' ? ['spec', 'externalSecretSpec'] : ['spec'];

export function successorText(outline: Outline, object: Manifest): string {
  if (isPusher(object))
    throw new NotPlain(0, 'import does not rewrite a PushSecret in a Helm template');
  if (isV1alpha1(object)) requireLikeV1(outline);
  const backendKind = backendKinds.get(object.kind);
  const edits = [
    ...replaced(outline, outline.at(['apiVersion']), () => apiVersion),
    ...(backendKind ? backendEdits(outline, backendKind) : []),
    ...(isWriter(object) ? secretEdits(outline, specPathOf(object)) : []),
  ];
  return applied(outline.text, edits);
}

export function supersededText(outline: Outline, object: Manifest): string {
  const spec = specPathOf(object);
  // Each branch of an `if` may have a policy of its own.
  const hasPolicy = outline.at([...spec, 'target', 'deletionPolicy']).length > 0;
  const policies = standDown(hasPolicy && { deletionPolicy: 'Delete' });
  return applied(outline.text, [
    ...annotated(outline, supersededAnnotation),
    ...(isWriter(object) ? withFields(outline, [...spec, 'target'], policies) : []),
  ]);
}

/** Actions may write the entries, or a template that the two engines render differently. */
function requireLikeV1(outline: Outline): void {
  const [dataFrom] = outline.at(['spec', 'dataFrom']);
  if (dataFrom)
    throw new NotPlain(
      dataFrom.start,
      "import does not rewrite v1alpha1's dataFrom in a Helm template",
    );
  const path = ['spec', 'target', 'template'];
  const [template] = outline.at(path);
  const [engine] = outline.at([...path, 'engineVersion']);
  if (template && !(isScalar(engine?.value) && engine.value.value === 'v2'))
    throw new NotPlain(template.start, "v1alpha1's template needs engineVersion: v2");
}

function backendEdits(outline: Outline, kind: string): Edit[] {
  requireWritten(outline, ['spec']);
  requireWritten(outline, ['spec', 'provider']);
  const { text } = outline;
  return [
    ...replaced(outline, outline.at(['kind']), () => kind),
    ...outline.at(['spec', 'controller']).map(({ start }) => {
      requireOneLine(outline, start);
      return { start: lineStart(text, start) - 1, end: lineEnd(text, start), text: '' };
    }),
  ];
}

function secretEdits(outline: Outline, spec: string[]): Edit[] {
  const matching = (pattern: string): Field[] => {
    const whole = new RegExp(`^${spec.join('/')}/${pattern}$`);
    return outline.fields.filter(({ path }) => whole.test(path.join('/')));
  };
  const source = 'data(From)?/\\d+/sourceRef';
  const store = `(secretStoreRef|${source}/storeRef)`;
  for (const { path } of matching(`(${store}|${source}(/generatorRef)?)`))
    requireWritten(outline, path);
  return [
    ...annotated(outline, adoptAnnotation),
    ...matching('secretStoreRef').map(({ start }) => {
      const at = outline.text.indexOf('secretStoreRef', start);
      return { start: at, end: at + 'secretStoreRef'.length, text: 'backendRef' };
    }),
    ...replaced(outline, matching(`${store}/kind`), (kind) => backendKinds.get(kind) ?? kind),
    ...replaced(outline, matching(`${source}/generatorRef/apiVersion`), () => apiVersion),
  ];
}

/** No action writes the map, or fields of it. */
function requireWritten(outline: Outline, path: Path): void {
  const inline = outline.at(path).flatMap(({ value }) => actionsWithin(outline, value));
  const [action] = [...outline.outputsInto(path), ...inline];
  if (action) throw inTheWay(action, `editing ${path.join('.')}`);
}

function actionsWithin({ actions }: Outline, node: unknown): Action[] {
  const [from = 0, to = 0] = (isScalar(node) && node.range) || [];
  return actions.filter(({ start, standsAlone }) => !standsAlone && from <= start && start < to);
}

/** To overwrite the line loses nothing but its value. */
function requireOneLine({ text, actions }: Outline, offset: number): void {
  const end = lineEnd(text, offset);
  const action = actions.find(
    (each) =>
      offset <= each.start && each.start < end && (each.role !== 'output' || each.end > end),
  );
  if (action) throw inTheWay(action, 'editing this line');
}

function replaced(outline: Outline, fields: Field[], change: (old: string) => string): Edit[] {
  return fields.flatMap(({ path, value }) => {
    const [action] = actionsWithin(outline, value);
    if (action) throw inTheWay(action, `editing ${path.join('.')}`);
    if (!isScalar(value) || !value.range || !value.value) return [];
    return { start: value.range[0], end: value.range[1], text: change(String(value.source)) };
  });
}

function annotated(outline: Outline, name: string): Edit[] {
  const path = ['metadata', 'annotations'];
  // An empty map comes out as `{}`, which cannot follow a line of ours.
  const mayBeEmpty = outline
    .outputsInto(path)
    .find(({ text, within }) => text.includes('toYaml') && within.length === 0);
  if (mayBeEmpty) throw inTheWay(mayBeEmpty, `editing ${path.join('.')}`);
  return withFields(outline, path, { [name]: '"true"' }, { takesOutputs: true });
}

/** The fields must come out so whatever the values are, so no `if` may be around them. */
function withFields(
  outline: Outline,
  path: string[],
  fields: Record<string, string>,
  { takesOutputs = false } = {},
): Edit[] {
  const lines = (names: string[]): string[] => names.map((name) => `${name}: ${fields[name]}`);
  if (outline.at(path).length === 0) {
    const parent = path.slice(0, -1);
    requireWritten(outline, parent);
    const nested = lines(Object.keys(fields)).map((line) => `  ${line}`);
    return [insertion(outline, parent, [`${path.at(-1)}:`, ...nested])];
  }
  if (!takesOutputs) for (const each of [path.slice(0, -1), path]) requireWritten(outline, each);
  const absent = Object.keys(fields).filter((name) => outline.at([...path, name]).length === 0);
  const overwritten = Object.entries(fields).flatMap(([name, text]) =>
    outline.at([...path, name]).map(({ start, value }) => {
      if (name !== 'deletionPolicy') unconditional(outline, [...path, name]);
      requireOneLine(outline, start);
      if (!isScalar(value) || !value.range) throw new NotPlain(start, `${name} is not text`);
      return { start, end: value.range[1], text: `${name}: ${text}` };
    }),
  );
  return [...overwritten, ...(absent.length > 0 ? [insertion(outline, path, lines(absent))] : [])];
}

function unconditional(outline: Outline, path: Path): Field {
  const [field] = outline.at(path);
  if (!field) throw new NotPlain(0, `it has no ${path.join('.')}`);
  const [block] = outline.at(path).flatMap(({ start }) => outline.blocksAround(start));
  if (block) throw inTheWay(block, `editing ${path.join('.')}`);
  return field;
}

/** As the first fields of a map. */
function insertion(outline: Outline, path: Path, lines: string[]): Edit {
  const { start, column, value } = unconditional(outline, path);
  const [action] = actionsWithin(outline, value);
  if (action) throw inTheWay(action, `editing ${path.join('.')}`);
  const end = lineEnd(outline.text, start);
  const braces = / *\{ *\}(?= *(#.*)?$)/.exec(outline.masked.slice(start, end));
  if (!braces && !isEmpty(value) && (!isMap(value) || value.flow))
    throw new NotPlain(start, `${path.join('.')} is not written with one field a line`);
  const indent = indentWithin(outline, path) ?? column + 2;
  const text = lines.map((line) => `\n${' '.repeat(indent)}${line}`).join('');
  return { start: braces ? start + braces.index : end, end, text };
}

function indentWithin(outline: Outline, path: Path): number | undefined {
  const [value] = outline.at(path).map((field) => field.value);
  if (isMap(value) && !value.flow) return columnOf(outline.masked, value.range?.[0] ?? 0);
  const [output] = outline.outputsInto(path);
  const written = /\bn?indent\s+(\d+)/.exec(output?.text ?? '')?.[1];
  return written ? Number(written) : undefined;
}

export function applied(text: string, edits: readonly Edit[]): string {
  const sorted = edits.toSorted((a, b) => a.start - b.start);
  const parts = sorted.map((edit, i) => text.slice(sorted[i - 1]?.end, edit.start) + edit.text);
  return parts.join('') + text.slice(sorted.at(-1)?.end);
}
