import { randomBytes, randomInt, randomUUID } from 'node:crypto';
import { encode } from '../bytes.ts';
import { refuse } from '../errors.ts';
import { charactersOf } from '../text/verbs.ts';
import type { TemplateFunction } from '../values.ts';
import { count, define, int64, text, type Functions } from './define.ts';

const printable = String.fromCharCode(...Array.from({ length: 95 }, (_, index) => 32 + index));

export const random: Functions = {
  randAlphaNum: drawing('randAlphaNum', printable.replace(/[^a-z\d]/gi, '')),
  randAlpha: drawing('randAlpha', printable.replace(/[^a-z]/gi, '')),
  randNumeric: drawing('randNumeric', printable.replace(/\D/g, '')),
  randAscii: drawing('randAscii', printable),
  randBytes: define([count], ([size], run) => {
    run.budget.spend(30);
    run.budget.allocate((size * 4) / 3);
    return run.keep('randBytes', [`${size}`], () => randomBytes(size).toString('base64'));
  }),
  randInt: define([int64, int64], ([least, end], run) => {
    if (end <= least) refuse('the second bound must be above the first');
    run.budget.spend(30);
    // With twice the bits of the range, the remainder has no bias to speak of.
    const draw = (): string =>
      String(least + (BigInt(`0x${randomBytes(16).toString('hex')}`) % (end - least)));
    return BigInt(run.keep('randInt', [String(least), String(end)], draw));
  }),
  uuidv4: define([], (_, run) => {
    run.budget.spend(30);
    return run.keep('uuidv4', [], randomUUID);
  }),
  shuffle: define([text], ([bytes], run) => {
    run.budget.spend(30 + bytes.length);
    return run.keep('shuffle', [bytes], () => {
      const characters = charactersOf(bytes, run.budget);
      for (let at = characters.length - 1; at > 0; at--) {
        const other = randomInt(at + 1);
        [characters[at], characters[other]] = [characters[other] ?? '', characters[at] ?? ''];
      }
      return encode(characters.join(''));
    });
  }),
};

function drawing(name: string, alphabet: string): TemplateFunction {
  return define([count], ([length], run) => {
    run.budget.spend(30 + length);
    return run.keep(name, [`${length}`], () =>
      Array.from({ length }, () => alphabet[randomInt(alphabet.length)]).join(''),
    );
  });
}
