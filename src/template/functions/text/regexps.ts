import { loadPatterns, type Pattern } from '../../go-regexp.ts';
import { replaced, type Budget } from '../../budget.ts';
import { fromBuffer, toBuffer } from '../../bytes.ts';
import { define, int, refined, text, withMust, type Functions } from '../define.ts';
import { letters } from './strings.ts';

/** The functions keep the patterns that they compile, so they serve one render only. */
export async function loadRegexpFunctions(): Promise<Functions> {
  const compile = await loadPatterns();
  const compiled = new Map<string, Pattern>();
  const pattern = refined(letters, (source, budget) => {
    const known = compiled.get(source) ?? compile(source, (steps) => budget.spend(steps));
    compiled.set(source, known);
    return known;
  });
  const bytes = refined(text, toBuffer);
  return {
    ...withMust({
      regexMatch: define([pattern, bytes], ([regexp, all]) => regexp.test(all)),
      regexFind: define([pattern, bytes], ([regexp, all]) => found(regexp, all, 1)[0] ?? ''),
      regexFindAll: define([pattern, bytes, int], ([regexp, all, most]) =>
        found(regexp, all, most),
      ),
      regexReplaceAll: define([pattern, bytes, text], ([regexp, all, replacement]) =>
        fromBuffer(regexp.replaceAll(all, replacement)),
      ),
      regexReplaceAllLiteral: define([pattern, bytes, text], ([regexp, all, literal], { budget }) =>
        fromBuffer(regexp.replaceAll(all, escaped(literal, /\$/g, '$', budget))),
      ),
      regexSplit: define([pattern, bytes, int], ([regexp, all, most]) => split(regexp, all, most)),
    }),
    regexQuoteMeta: define([text], ([all], { budget }) =>
      escaped(all, /[\\.+*?()|[\]{}^$]/g, '\\', budget),
    ),
  };
}

function escaped(all: string, special: RegExp, escape: string, budget: Budget): string {
  return replaced(all, special, (character) => escape + character, budget);
}

function found(regexp: Pattern, all: Buffer, most: number): string[] {
  return regexp.findAll(all, most).map(([start, end]) => all.toString('latin1', start, end));
}

function split(regexp: Pattern, all: Buffer, most: number): string[] {
  if (most === 0) return [];
  if (all.length === 0) return regexp.source === '' ? [] : [''];
  const parts: string[] = [];
  let [from, lastStart] = [0, 0];
  for (const [start, end] of regexp.findAll(all, most)) {
    if (parts.length === most - 1) break;
    if (end > 0) parts.push(all.toString('latin1', from, start));
    [from, lastStart] = [end, start];
  }
  if (lastStart < all.length) parts.push(all.toString('latin1', from));
  return parts;
}
