import { createHash } from 'node:crypto';
import { fromBuffer, toBuffer } from '../bytes.ts';
import { refuse } from '../errors.ts';
import { readJson, writeJson, type JsonStyle } from '../text/json.ts';
import { writeYaml } from '../text/yaml-writer.ts';
import { anything, define, text, withMust } from './define.ts';
import type { Functions, TemplateFunction } from './define.ts';

const base32Alphabet = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567';

export const encodings: Functions = {
  b64enc: define([text], ([bytes], { budget }) => {
    budget.allocate((bytes.length * 4) / 3);
    return toBuffer(bytes).toString('base64');
  }),
  b64dec: define([text], ([encoded], { budget }) => {
    budget.scan(encoded.length * 2);
    return fromBuffer(fromBase64(encoded) ?? refuse('the string is not padded base64'));
  }),
  b32enc: define([text], ([bytes], { budget }) => {
    budget.spend(bytes.length / 2);
    const groups = regrouped(toBuffer(bytes), 8, 5, Math.ceil((bytes.length * 8) / 5));
    const encoded = fromBuffer(groups.map((group) => base32Alphabet.charCodeAt(group)));
    return encoded.padEnd(Math.ceil(encoded.length / 8) * 8, '=');
  }),
  b32dec: define([text], ([encoded], { budget }) => {
    budget.spend(encoded.length / 2);
    const compact = encoded.replace(/[\r\n]+/g, '');
    const [, digits] = /^([A-Z2-7]*)(?:=|={3,4}|={6})?$/.exec(compact) ?? [];
    if (digits === undefined || compact.length % 8 !== 0) refuse('the string is not padded base32');
    const groups = toBuffer(digits).map((code) =>
      base32Alphabet.indexOf(String.fromCharCode(code)),
    );
    return fromBuffer(regrouped(groups, 5, 8, Math.floor((digits.length * 5) / 8)));
  }),
  hexdec: define([text], ([digits]) => {
    if (digits.length % 2 !== 0 || /[^\da-f]/i.test(digits)) refuse('the string is not hex');
    return fromBuffer(Buffer.from(digits, 'hex'));
  }),
  sha1sum: hashing('sha1'),
  sha256sum: hashing('sha256'),
  sha512sum: hashing('sha512'),
  adler32sum: define([text], ([bytes], { budget }) => {
    budget.spend(bytes.length / 8);
    let [low, high] = [1, 0];
    for (const byte of toBuffer(bytes)) {
      low = (low + byte) % 65521;
      high = (high + low) % 65521;
    }
    return String(high * 65536 + low);
  }),
  fromJson: define([text], ([json], { budget }) => readJson(json, budget) ?? null),
  mustFromJson: define([text], ([json], { budget }) => {
    const value = readJson(json, budget);
    return value === undefined ? refuse('the string is not JSON') : value;
  }),
  ...withMust({
    toJson: writingJson({ indent: '', escapesHtml: true }),
    toPrettyJson: writingJson({ indent: '  ', escapesHtml: true }),
    toRawJson: writingJson({ indent: '', escapesHtml: false }),
  }),
  toYaml: define([anything], ([value], { budget }) => writeYaml(value, budget)),
};

/** As strict as Go, which skips line breaks and nothing else. */
export function fromBase64(encoded: string): Buffer | undefined {
  const compact = encoded.replace(/[\r\n]+/g, '');
  const isValid = compact.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(compact);
  return isValid ? Buffer.from(compact, 'base64') : undefined;
}

function regrouped(groups: Uint8Array, from: number, to: number, length: number): Uint8Array {
  let [bits, held, next] = [0, 0, 0];
  return new Uint8Array(length).map(() => {
    for (; held < to; held += from) bits = (bits << from) | (groups[next++] ?? 0);
    held -= to;
    return (bits >> held) & ((1 << to) - 1);
  });
}

function hashing(algorithm: string): TemplateFunction {
  return define([text], ([bytes], { budget }) => {
    budget.spend(10);
    return createHash(algorithm).update(bytes, 'latin1').digest('hex');
  });
}

function writingJson(style: JsonStyle): TemplateFunction {
  return define([anything], ([value], { budget }) => writeJson(value, style, budget));
}
