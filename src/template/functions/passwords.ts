import { createCipheriv, createDecipheriv, createHmac, hash, scryptSync } from 'node:crypto';
import { encodeBase64, hashSync } from 'bcryptjs';
import { decode, fromBuffer, toBuffer } from '../bytes.ts';
import { attempt, refuse } from '../errors.ts';
import { checkUtf8 } from '../text/json.ts';
import type { Run } from '../values.ts';
import { count, define, refined, text, variadic, type Functions } from './define.ts';
import { fromBase64 } from './encodings.ts';

const stepsPerBcrypt = 390_000;
const stepsPerScrypt = 900_000;
const stepsPerCipher = 100;

/** sprig derives nothing: the password, cut or filled with zeros, is the key. */
const aesKey = refined(text, (password, budget) => {
  budget.spend(stepsPerCipher);
  return Buffer.concat([toBuffer(password)], 32);
});

// The tables of the Master Password algorithm.
const shapes = new Map(
  Object.entries({
    maximum: 'anoxxxxxxxxxxxxxxxxx axxxxxxxxxxxxxxxxxno',
    long: ['vvv', 'cvv', 'vcv', 'vvc', 'ccv', 'vcc', 'cvc'].flatMap(longShapes).join(' '),
    medium: 'CvcnoCvc CvcCvcno',
    short: 'Cvcn',
    basic: 'aaanaaan aannaaan aaannaaa',
    pin: 'nnnn',
  }),
);
const consonants = 'BCDFGHJKLMNPQRSTVWXYZ';
const allLetters = `AEIOUaeiou${consonants}${consonants.toLowerCase()}`;
const alphabets: Record<string, string> = {
  ...{ C: consonants, c: consonants.toLowerCase(), v: 'aeiou', a: allLetters, n: '0123456789' },
  ...{ o: "@&%?,=[]_:-+*$#!'^~;()/.", x: `${allLetters}0123456789!@#$%^&*()` },
};

export const functions: Functions = {
  bcrypt: define([text], ([password], run) => bcrypt(password, '', run)),
  // ESO asks for the algorithm, and sprig takes none.
  htpasswd: variadic([text, text], text, ([user, password], [algorithm], run) => {
    if (user.includes(':')) refuse('a user name cannot hold `:`');
    run.budget.spend(10);
    if (algorithm === 'sha') return `${user}:{SHA}${hash('sha1', toBuffer(password), 'base64')}`;
    return `${user}:${bcrypt(password, user, run)}`;
  }),
  derivePassword: define([count, text, text, text, text], (args, { budget }) => {
    const [counter, type, password, user, site] = args;
    const choices = shapes.get(type)?.split(' ') ?? refuse('argument 2 is no type of password');
    budget.spend(stepsPerScrypt);
    const cost = { N: 32768, r: 8, p: 2, maxmem: 2 ** 26 };
    const key = scryptSync(toBuffer(password), scoped(user), 64, cost);
    const seed = createHmac('sha256', key).update(scoped(site)).update(uint32(counter)).digest();
    const pick = (from: string | string[], at: number): string =>
      from[seed.readUInt8(at) % from.length] ?? '';
    return pick(choices, 0).replace(/./g, (kind, at: number) =>
      pick(alphabets[kind] ?? '', at + 1),
    );
  }),
  encryptAES: define([aesKey, text], ([key, plain], run) => {
    if (plain === '') return '';
    run.budget.allocate((plain.length * 4) / 3);
    const iv = run.salts(['encryptAES', fromBuffer(key), plain])();
    const cipher = createCipheriv('aes-256-cbc', key, iv);
    return Buffer.concat([iv, cipher.update(plain, 'latin1'), cipher.final()]).toString('base64');
  }),
  decryptAES: define([aesKey, text], ([key, encoded]) => {
    if (encoded === '') return '';
    const data = fromBase64(encoded) ?? refuse('the string is not padded base64');
    return attempt('the password is wrong, or the data is damaged', () => {
      const decipher = createDecipheriv('aes-256-cbc', key, data.subarray(0, 16));
      return fromBuffer(Buffer.concat([decipher.update(data.subarray(16)), decipher.final()]));
    });
  }),
};

function bcrypt(password: string, user: string, run: Run): string {
  if (password.length > 72) refuse('bcrypt takes at most 72 bytes');
  checkUtf8(password);
  run.budget.spend(stepsPerBcrypt);
  const salt = run.salts(['bcrypt', user, password])();
  // Go labels the same algorithm `2a`.
  return hashSync(decode(password), `$2a$10$${encodeBase64(salt, salt.length)}`);
}

/** Three syllables, each with its ending, and a digit and a sign after one of them. */
function longShapes(endings: string): string[] {
  const syllables = endings.replace(/./g, 'Cvc$&');
  return [4, 8, 12].map((at) => `${syllables.slice(0, at)}no${syllables.slice(at)}`);
}

function scoped(name: string): Buffer {
  return Buffer.concat([
    toBuffer('com.lyndir.masterpassword'),
    uint32(name.length),
    toBuffer(name),
  ]);
}

function uint32(number: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(number % 2 ** 32);
  return bytes;
}
