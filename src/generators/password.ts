import { randomInt } from 'node:crypto';
import { toBase32 } from '@exodus/bytes/base32.js';
import * as z from 'zod';
import { TerminalError } from '../shared/index.ts';
import { choice, DataKey, optionalText } from '../shared/util/schemas.ts';
import { defineGenerator } from './define-generator.ts';

const Count = z.int().min(0).max(1024);

const PasswordSpec = z.object({
  length: Count.min(1).default(24).describe('How many characters.'),
  digits: Count.optional().describe('How many are digits. The default is a quarter.'),
  symbols: Count.optional().describe('How many are symbols. The default is a quarter.'),
  symbolCharacters: optionalText(256, 'The symbols to choose from.'),
  noUpper: z.boolean().default(false).describe('Leaves out capital letters.'),
  allowRepeat: z.boolean().default(false).describe('Lets a character appear more than once.'),
  secretKeys: z.array(DataKey.max(200)).max(100).optional().meta({
    description: 'The keys to make, each with its own password. The default is password.',
    'x-kubernetes-list-type': 'set',
  }),
  encoding: choice(['raw', 'base64', 'base64url', 'base32', 'hex'], 'How to encode the result.'),
});
type PasswordSpec = z.infer<typeof PasswordSpec>;

const keysOf = ({ secretKeys = [] }: PasswordSpec): string[] =>
  secretKeys.length > 0 ? secretKeys : ['password'];

export const password = defineGenerator({
  kind: 'Password',
  plural: 'passwords',
  description: 'Makes a random password for each entry whose generatorRef names it.',
  columns: [{ name: 'Length', type: 'integer', jsonPath: '.spec.length' }],
  schema: PasswordSpec.prefault({}).describe('What the passwords are like.'),
  grant: null,
  keys: keysOf,
  generate: (spec, { object }) =>
    Object.fromEntries(keysOf(spec).map((key) => [key, newPassword(spec, object.name)])),
});

const lowerCase = 'abcdefghijklmnopqrstuvwxyz';
const defaultSymbols = '!"#$%&()*+,-./:<=>?@[\\]^_`{|}~';

const encodings: Record<PasswordSpec['encoding'], (bytes: Buffer) => string> = {
  raw: (bytes) => bytes.toString(),
  hex: (bytes) => bytes.toString('hex'),
  base64: (bytes) => bytes.toString('base64'),
  // Node's own leaves out the padding.
  base64url: (bytes) => bytes.toString('base64').replaceAll('+', '-').replaceAll('/', '_'),
  base32: (bytes) => toBase32(bytes, { padding: true }),
};

function shortage(
  spec: PasswordSpec,
  what: 'symbols' | 'digits' | 'letters',
  count: number,
): string {
  const isDefault = what !== 'letters' && spec[what] === undefined;
  const origin = isDefault ? ` By default, spec.${what} is a quarter of the length.` : '';
  return `there are not ${count} different ${what}.${origin} Ask for fewer, or set allowRepeat`;
}

function newPassword(spec: PasswordSpec, name: string): string {
  const { length, noUpper, allowRepeat } = spec;
  const { digits = Math.floor(length / 4), symbols = Math.floor(length / 4) } = spec;
  const invalid = (fault: string): Error =>
    new TerminalError('InvalidGenerator', `Password ${name}: ${fault}.`);
  if (digits + symbols > length) {
    throw invalid(`${digits} digits and ${symbols} symbols do not fit in a length of ${length}`);
  }
  const classes = [
    ['symbols', symbols, spec.symbolCharacters || defaultSymbols],
    ['digits', digits, '0123456789'],
    ['letters', length - digits - symbols, lowerCase + (noUpper ? '' : lowerCase.toUpperCase())],
  ] as const;

  const chosen: string[] = [];
  for (const [what, count, alphabet] of classes) {
    const pool = [...new Set(alphabet)].filter((each) => allowRepeat || !chosen.includes(each));
    if (!allowRepeat && count > pool.length) {
      throw invalid(shortage(spec, what, count));
    }
    for (let left = count; left > 0; left--) {
      const index = randomInt(pool.length);
      const picked = allowRepeat ? pool.slice(index, index + 1) : pool.splice(index, 1);
      chosen.splice(randomInt(chosen.length + 1), 0, ...picked);
    }
  }
  return encodings[spec.encoding](Buffer.from(chosen.join('')));
}
