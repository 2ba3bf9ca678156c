import {
  arrayOf,
  childrenOf,
  enclose,
  isContainer,
  membersOf,
  parse,
  valuesNamed,
  writtenOf,
  type Json,
} from './json.ts';
import type { Condition } from './condition.ts';
import { parseArrayStep, parseMaker, parseObjectStep, type Maker } from './syntax.ts';
import { fits } from './wildcard.ts';
import type { Work } from './work.ts';

/** Where the steps before a pipe led. */
interface Reached {
  value?: Json;
  /** Whether a query matched, so that no other field is to be tried, even with no value. */
  matched?: boolean;
  piped?: string;
}

const stepsPerMove = 4;

/**
 * It takes nothing too, since a literal or a multipath makes a value from nothing.
 * Every recursion takes a shorter path, so the path's length bounds the depth.
 */
export function follow(json: Json | undefined, path: string, work: Work): Json | undefined {
  const { value, piped } = start(json, path, work);
  return piped === undefined ? value : follow(value, piped, work);
}

function start(json: Json | undefined, path: string, work: Work): Reached {
  work.spend(stepsPerMove + path.length);
  const maker = parseMaker(path);
  if (maker) return { value: make(json, maker, work), piped: maker.piped };
  // gjson's prefix for JSON Lines, of which one value is a single line.
  if (path.startsWith('..')) return descend(arrayOf([json], work), path.slice(2), work);
  return descend(json, path, work);
}

function make(json: Json | undefined, maker: Maker, work: Work): Json | undefined {
  switch (maker.kind) {
    case 'literal':
      return parse(maker.json, work, 'a literal');
    case 'modifier':
      return maker.modifier(json, { argument: maker.argument, work, follow });
    case 'multipath': {
      const parts = maker.selectors.flatMap(({ key, path }) => {
        const found = follow(json, path, work);
        if (!found) return [];
        return maker.brackets === '{}' ? `${key}:${writtenOf(found)}` : writtenOf(found);
      });
      return enclose(maker.brackets, parts, work);
    }
  }
}

function descend(json: Json | undefined, path: string, work: Work): Reached {
  if (!json || !isContainer(json)) return {};
  work.spend(stepsPerMove + path.length);
  return json.node.type === 'object' ? inObject(json, path, work) : inArray(json, path, work);
}

function inObject(object: Json, path: string, work: Work): Reached {
  const { name, pattern, inside, piped } = parseObjectStep(path);
  const candidates = pattern
    ? membersOf(object, work)
        .filter((field) => fits(field.name, pattern, work))
        .map(({ value }) => value)
    : valuesNamed(object, name, work);
  if (inside === undefined) return { value: candidates[0], piped };
  let missed: Reached = {};
  for (const candidate of candidates) {
    const reached = descend(candidate, inside, work);
    if (reached.value ?? reached.matched) return reached;
    if (reached.piped !== undefined) missed = reached;
  }
  return missed;
}

function inArray(array: Json, path: string, work: Work): Reached {
  const step = parseArrayStep(path);
  const { inside, piped } = step;
  const { children = [] } = array.node;
  if (step.kind === 'count') return { value: parse(String(children.length), work), piped };
  if (step.kind === 'index') {
    const node = children[step.index];
    const value = node && { text: array.text, node };
    return inside === undefined ? { value, piped } : descend(value, inside, work);
  }
  const items = childrenOf(array, work);
  const passes = (item: Json): boolean => !step.condition || meets(item, step.condition, work);
  const pick = (item: Json): Json | undefined =>
    inside === undefined ? item : follow(item, inside, work);
  if (step.kind === 'all') return { value: arrayOf(items.filter(passes).map(pick), work), piped };
  const first = items.find(passes);
  if (first) return { value: pick(first), matched: true, piped };
  return inside === undefined ? { piped } : {};
}

function meets(item: Json, { path, holds }: Condition, work: Work): boolean {
  if (isContainer(item)) return holds(follow(item, path, work), work);
  return path === '' && holds(item, work);
}
