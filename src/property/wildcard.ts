import type { Work } from './work.ts';

const anyRun = -1;
const anyOne = -2;

/** Code points, and a negative number for each wildcard. */
export type Pattern = readonly number[];

export function parsePattern(text: string): Pattern {
  return (text.match(/\\.|./gsu) ?? []).map((token) => {
    if (token === '*') return anyRun;
    if (token === '?') return anyOne;
    return token.replace(/^\\(?=.)/s, '').codePointAt(0) ?? 0;
  });
}

export function hasWildcard(pattern: Pattern): boolean {
  return pattern.some((token) => token < 0);
}

/** Only the latest `*` is ever tried again, so the work is at most the product of the lengths. */
export function fits(text: string, pattern: Pattern, work: Work): boolean {
  const widthAt = (index: number): number => ((text.codePointAt(index) ?? 0) > 0xffff ? 2 : 1);
  let at = 0;
  let next = 0;
  let retry: { at: number; next: number } | undefined;
  while (at < text.length || pattern[next] === anyRun) {
    work.scan(2);
    const token = pattern[next++];
    if (token === anyRun) {
      if (next === pattern.length) return true;
      retry = { at, next };
    } else if (token === anyOne || token === text.codePointAt(at)) {
      at += widthAt(at);
    } else if (retry) {
      retry.at += widthAt(retry.at);
      ({ at, next } = retry);
    } else {
      return false;
    }
  }
  return next === pattern.length;
}
