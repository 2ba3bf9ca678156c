// Where an object starts and ends in a Helm template, so that it can be copied or dropped whole.
import { blocksAfter, lineEnd, lineStart, type Action } from './actions.ts';
import { inTheWay } from './edits.ts';

export interface Span {
  start: number;
  end: number;
}

/** `lines` runs from its first field to its last. `actions` are those of its document. */
export function extentOf(text: string, lines: Span, actions: Action[], around: Action[]): Span {
  const definition = around.find(isDefinition);
  if (definition)
    throw inTheWay(
      definition,
      'adding a second document, which could break the templates that include this one',
    );
  const leading = actions.find(({ start, role }) => start < lines.start && role === 'output');
  if (leading?.standsAlone) throw inTheWay(leading, 'finding where the object starts');

  const following = actions.filter(({ start }) => start >= lines.start);
  const beyond = following.findIndex(
    (each) =>
      isDefinition(each) ||
      (['else', 'end'].includes(each.role) && each.within.length === around.length),
  );
  const stop = following[beyond];
  if (stop && stop.start < lines.end) throw inTheWay(stop, 'copying the object');
  const own = stop ? following.slice(0, beyond) : following;
  const last = own.findLast(
    (each) => each.role !== 'silent' && blocksAfter(each).length === around.length,
  );
  const unclosed = own.find(({ start, role }) => role === 'open' && start >= (last?.end ?? 0));
  const end = lineEnd(text, Math.max(lines.end, last?.end ?? 0));
  const crossing = [unclosed, stop].find((each) => each && each.start < end);
  const obstacle =
    crossing ?? own.find((each) => each.start < end && !canBeCopied(each, end, text));
  if (obstacle) throw inTheWay(obstacle, 'copying the object');
  return { start: lineStart(text, lines.start), end };
}

const isDefinition = ({ text }: Action): boolean => /^\{\{-?\s*(define|block)\b/.test(text);

/** A copy would repeat an assignment, and a last `-}}` would pull the `---` onto its line. */
function canBeCopied(action: Action, end: number, text: string): boolean {
  const trimsEnd = action.text.endsWith('-}}') && text.slice(action.end, end).trim() === '';
  return !trimsEnd && !/^\{\{-?\s*\$\w*\s*=/.test(action.text);
}
