// The objects in one template of a Helm chart, and the template with their successors.
import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { pathText } from '../../../../controllers/external/eso/fit.ts';
import { isRecord } from '../../../../shared/kube/objects.ts';
import { isManifest, type Manifest } from '../../../convert/manifest-text.ts';
import { overLimit } from '../../../generate/yaml/documents.ts';
import { withLineFeeds } from '../../../generate/yaml/syntax.ts';
import { isOfLastOperator, isWriter, valueAt, type Found } from '../../manifests.ts';
import { readersInText } from '../embedded.ts';
import { mayHoldObjects } from '../input-file.ts';
import type { Fates } from '../objects.ts';
import { isSuperseded } from '../successor.ts';
import { actionsIn, blocksAfter, masked, type Action } from './actions.ts';
import { applied, inTheWay, NotPlain, successorText, supersededText } from './edits.ts';
import { extentOf, type Span } from './extent.ts';
import { esoKind, guessedObject, laterObject } from './guess.ts';
import { Outline } from './outline.ts';

/** The folder of the chart that has the file among its templates. */
export function chartOf(path: string): string | undefined {
  const folder = dirname(resolve(path));
  if (path === '-' || folder === resolve(path)) return undefined;
  const chart = dirname(folder);
  const isChart = basename(folder) === 'templates' && existsSync(join(chart, 'Chart.yaml'));
  return isChart ? chart : chartOf(folder);
}

export const mayRenderObjects = (text: string): boolean =>
  text.includes('{{') && (mayHoldObjects(text) || esoKind.test(text));

/** The work grows with the product of its documents and its actions. */
const maxBytes = 1e6;

interface Templated extends Found {
  span?: Span;
  /** The texts of the successor, and of the object as it stands down. */
  pair?: { ours: string; theirs: string };
}

export class HelmTemplate {
  readonly path: string;
  /** As it was saved, with any byte-order mark. */
  readonly saved: string;
  readonly found: Templated[];
  /** Stand for the objects within others, which are left alone. */
  readonly embedded: Found[];
  readonly #text: string;
  readonly #masked: string;
  readonly #actions: Action[];

  constructor(path: string, saved: string) {
    if (Buffer.byteLength(saved) > maxBytes) throw overLimit(path, '1 MB');
    this.path = path;
    this.saved = saved;
    this.#text = withLineFeeds(saved.replace(/^\uFEFF/, ''));
    this.#actions = actionsIn(this.#text);
    this.#masked = masked(this.#text, this.#actions);
    const markers = [...this.#masked.matchAll(/^(---|\.\.\.)(?![\w-]).*/gm)];
    const starts = [0, ...markers.map((marker) => marker.index + marker[0].length)];
    const documents = starts.map((start, index) => {
      const end = markers[index]?.index ?? this.#text.length;
      return { start, end, found: this.#objectIn({ start, end }) };
    });
    this.found = documents.flatMap(({ found }) => found);
    this.embedded = documents.flatMap(({ start, end, found }) =>
      found.length > 0 ? [] : readersInText(this.#text.slice(start, end), path),
    );
  }

  /** Nothing, if it stays as it is. */
  rewritten(fates: Fates): string | undefined {
    const edits = this.found.flatMap((found) => {
      const { span, pair } = found;
      const fate = fates.get(found);
      if (!fate || !span || fate.theirs === found.object) return [];
      if (fate.ours && pair)
        return { ...span, text: fate.theirs ? pair.ours + separator + pair.theirs : pair.ours };
      const isSeparated = this.#text.endsWith(separator, span.start);
      return { ...span, start: span.start - (isSeparated ? separator.length : 0), text: '' };
    });
    return edits.length > 0 ? applied(this.#text, edits) : undefined;
  }

  #placeAt(offset: number): string {
    return `${this.path}:${this.#text.slice(0, offset).split('\n').length}`;
  }

  #objectIn(document: Span): Templated[] {
    const source = this.#masked.slice(document.start, document.end);
    const later = laterObject(source);
    if (later) {
      const message =
        'it shares a YAML document with another object. Put it in a document of its own, with the --- inside its if or range';
      const placeOf = (): string => this.#placeAt(document.start + later.offset);
      return [{ object: later.object, placeOf, refusal: { message } }];
    }
    const guessed = guessedObject(source);
    if (!guessed) return [];
    const lines = contentOf(source, document.start);
    const actions = this.#actions.filter(
      ({ start }) => document.start <= start && start < document.end,
    );
    const around = blocksAfter(this.#actions.findLast(({ end }) => end <= lines.start));
    let found: Templated = { object: guessed, placeOf: () => this.#placeAt(lines.start) };
    let origin = 0;
    try {
      const span = extentOf(this.#text, lines, actions, around);
      origin = span.start;
      const outline = new Outline(this.#text.slice(span.start, span.end));
      const object = objectOf(outline);
      found = { object, span, placeOf: (at) => this.#placeAt(span.start + outline.offsetOf(at)) };
      if (!isOfLastOperator(object) || isSuperseded(object)) return [found];
      const pair = {
        ours: successorText(outline, object),
        theirs: supersededText(outline, object),
      };
      return [{ ...found, pair, remarks: unseenEntries(outline, object) }];
    } catch (error) {
      if (!(error instanceof NotPlain)) throw error;
      const message = `${error.message}. Edit this template by hand, or have Outrigger serve ESO's object in place`;
      return [{ ...found, refusal: { place: this.#placeAt(origin + error.offset), message } }];
    }
  }
}

const separator = '\n---\n';

/** An indented `#` at the end may be the last line of a block scalar. */
function contentOf(source: string, offset: number): Span {
  const last = [...source.matchAll(/^( +\S|[^\s#]).*/gm)].at(-1);
  const end = last ? last.index + last[0].length : 0;
  return { start: offset + source.search(/^ *[^\s#]/m), end: offset + end };
}

function objectOf(outline: Outline): Manifest {
  const [error] = outline.tree.errors;
  if (error) throw new NotPlain(error.pos[0], 'without its actions, this is not YAML');
  const [action] = [
    ...outline.outputsInto([]),
    ...outline.at(['apiVersion']).flatMap(({ start }) => {
      const line = outline.text.slice(start).split('\n', 1)[0] ?? '';
      return outline.actions.filter(
        (each) => start < each.start && each.start < start + line.length,
      );
    }),
  ];
  if (action) throw inTheWay(action, "reading the object's kind and its top-level fields");
  const object = valueOf(outline);
  if (!isManifest(object)) throw new NotPlain(0, 'its apiVersion is not plain text');
  // Labels and annotations that an action writes are copied as they stand.
  const metadata = Object.entries(isRecord(object.metadata) ? object.metadata : {}).filter(
    ([name, each]) => !['labels', 'annotations'].includes(name) || isRecord(each),
  );
  return { ...object, metadata: Object.fromEntries(metadata) };
}

function valueOf(outline: Outline): unknown {
  try {
    return outline.value();
  } catch {
    throw new NotPlain(0, 'import cannot resolve a YAML alias in it without running the template');
  }
}

function unseenEntries(outline: Outline, object: Manifest): Found['remarks'] {
  const isEntries = (path: readonly PropertyKey[]): boolean =>
    /^spec(\.externalSecretSpec)?\.data(From)?(\[\d+\])?$/.test(pathText(path));
  const message =
    "the template generates entries here, which import cannot see. Any sourceRef in them needs Outrigger's kinds and apiVersion";
  return outline.fields
    .filter(({ path }) => isWriter(object) && isEntries(path))
    .filter(
      ({ path }) =>
        outline.outputsInto(path).length > 0 || typeof valueAt(object, path) === 'string',
    )
    .map(({ path }) => ({ path, message }));
}
