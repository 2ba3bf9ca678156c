import { Writer, type Budget } from '../../budget.ts';
import { isAscii } from '../../bytes.ts';
import { replacedCharacters } from '../../text/quote.ts';
import type { TemplateFunction } from '../../values.ts';
import { define, int, text, type Functions } from '../define.ts';

export const words: Functions = {
  upper: recasing(/\P{ASCII}|[a-z]+/gu, upper),
  lower: recasing(/\P{ASCII}|[A-Z]+/gu, lower),
  title: replacing(/(?<=^|\p{White_Space}|(?!\w)\p{ASCII})\p{Ll}/gu, upper),
  untitle: replacing(/(?<!\P{White_Space})\p{Lu}/gu, lower),
  swapcase: replacing(/\p{LC}/gu, (letter) => (/\p{Ll}/u.test(letter) ? upper : lower)(letter)),
  nospace: replacing(/\p{White_Space}+/gu, () => ''),
  initials: replacing(/\p{White_Space}+|(?<=\P{White_Space})\P{White_Space}+/gu, () => ''),
  snakecase: separating('_'),
  kebabcase: separating('-'),
  camelcase: replacing(/[^]+/gu, pascalCase, 1),
  abbrev: define([int, text], ([width, all]) => (width < 4 ? all : abbreviated(all, 0, width))),
  abbrevboth: define([int, int, text], ([offset, width, all]) =>
    width < (offset > 0 ? 7 : 4) ? all : abbreviated(all, offset, width),
  ),
  wrap: define([int, text], ([width, all], { budget }) =>
    wrapped(all, { width, newline: '\n', cutsWords: false }, budget),
  ),
  wrapWith: define([int, text, text], ([width, newline, all], { budget }) =>
    wrapped(all, { width, newline: newline || '\n', cutsWords: true }, budget),
  ),
};

function replacing(
  pattern: RegExp,
  replace: (match: string) => string,
  stepsPerByte = 0.25,
): TemplateFunction {
  return define([text], ([bytes], { budget }) => {
    budget.spend(bytes.length * stepsPerByte);
    return replacedCharacters(bytes, pattern, replace, budget);
  });
}

function recasing(pattern: RegExp, recase: (text: string) => string): TemplateFunction {
  return define([text], ([bytes], { budget }) =>
    isAscii(bytes) ? recase(bytes) : replacedCharacters(bytes, pattern, recase, budget),
  );
}

/** Go maps one letter to one letter, so `ß` stays. */
function upper(letters: string): string {
  const changed = letters.toUpperCase();
  return changed.length === letters.length ? changed : letters;
}

function lower(letters: string): string {
  return letters === 'İ' ? 'i' : letters.toLowerCase();
}

const connector = String.raw`[\-_\p{White_Space}]`;
const pascalWord = new RegExp(`(?:^|${connector})((?!${connector})[^])(\\p{Lu}*)`, 'gu');

function pascalCase(all: string): string {
  const start = all.search(/[^\-_\p{White_Space}]/u);
  if (start < 0) return all;
  const joined = all
    .slice(start)
    .replace(pascalWord, (_, first: string, capitals: string) =>
      /\p{Lu}/u.test(first) ? first + lower(capitals) : upper(first) + capitals,
    );
  return all.slice(0, start) + joined;
}

const small = String.raw`[[\p{L}--\p{Lu}]--\p{Script=Han}]`;
const wordKinds = {
  connector: `${connector}+`,
  punctuation: String.raw`\p{P}+`,
  capital: String.raw`\p{Lu}${small}+|\p{Lu}+(?!${small})`,
  small: `${small}+`,
  number: String.raw`\p{N}+`,
  other: String.raw`[^](?:(?!${connector}|${small})[^\p{Lu}\p{N}\p{P}])*`,
};
const kindNames = Object.keys(wordKinds);
const anyWord = new RegExp(`(${Object.values(wordKinds).join(')|(')})`, 'gv');

function separating(separator: string): TemplateFunction {
  const separate = (all: string): string => {
    const found = [...all.matchAll(anyWord)];
    const kinds = found.map((match) => kindNames[match.indexOf(match[0], 1) - 1]);
    let isAfterNumber = false;
    const parts = found.map(([word], index) => {
      const [before, kind, after] = [kinds[index - 1], kinds[index], kinds[index + 1]];
      const isJoined = isAfterNumber
        ? kind === 'small' || kind === 'number'
        : kind === 'number' && after !== 'small';
      isAfterNumber = kind === 'number' || (isAfterNumber && kind === 'small');
      if (kind === 'connector') return separator.repeat(word.length);
      const isApart = !isJoined && isWord(before) && isWord(kind);
      return (isApart ? separator : '') + (kind === 'capital' ? lower(word) : word);
    });
    return parts.join('');
  };
  return replacing(/[^]+/gu, separate, 4);
}

function isWord(kind: string | undefined): boolean {
  return kind !== undefined && kind !== 'connector' && kind !== 'punctuation';
}

function abbreviated(all: string, offset: number, width: number): string {
  if (all.length <= width) return all;
  const room = width - 3;
  const start = Math.min(offset, all.length - room);
  if (start <= 4) return `${all.slice(0, room)}...`;
  return `...${abbreviated(all.slice(start), 0, room)}`;
}

interface Wrapping {
  width: number;
  newline: string;
  cutsWords: boolean;
}

function wrapped(all: string, { newline, cutsWords, ...style }: Wrapping, budget: Budget): string {
  const width = Math.max(style.width, 1);
  const out = new Writer(budget);
  budget.spend(all.length / 8);
  let start = 0;
  while (all.length - start > width) {
    if (all[start] === ' ') {
      start++;
      continue;
    }
    const space = all.slice(start, start + width + 1).lastIndexOf(' ');
    const end = space >= 0 ? start + space : cutsWords ? start + width : all.indexOf(' ', start);
    if (end < 0) break;
    out.write(all.slice(start, end) + newline);
    start = all[end] === ' ' ? end + 1 : end;
  }
  out.write(all.slice(start));
  return out.text;
}
