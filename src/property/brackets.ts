/** The index of the first of those characters that is not escaped, quoted or in brackets, or -1. */
export function findOutside(text: string, characters: string, from = 0): number {
  let depth = 0;
  for (let at = from; at < text.length; at++) {
    const character = text.charAt(at);
    if (depth === 0 && characters.includes(character)) return at;
    if (character === '\\') at++;
    else if (character === '"') at = closingQuote(text, at);
    else if ('([{'.includes(character)) depth++;
    else if (')]}'.includes(character) && depth > 0) depth--;
  }
  return -1;
}

/** The index after the bracket or quote that closes the one at `start`, or 0 if none does. */
export function endOfGroup(text: string, start: number): number {
  if (text[start] !== '"') return findOutside(text, ')]}', start + 1) + 1;
  const end = closingQuote(text, start) + 1;
  return end > text.length ? 0 : end;
}

export function splitOutside(text: string, separator: string): string[] {
  const parts: string[] = [];
  let from = 0;
  for (let at; (at = findOutside(text, separator, from)) >= 0; from = at + 1) {
    parts.push(text.slice(from, at));
  }
  return [...parts, text.slice(from)];
}

function closingQuote(text: string, start: number): number {
  let at = start + 1;
  while (at < text.length && text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
  return at;
}
