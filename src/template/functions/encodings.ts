import { createHash } from 'node:crypto';
import { fromBase32, toBase32 } from '@exodus/bytes/base32.js';
import { fromBuffer, toBuffer } from '../bytes.ts';
import { refuse } from '../errors.ts';
import { readJson, writeJson, type JsonStyle } from '../text/json.ts';
import { writeYaml } from '../text/yaml-writer.ts';
import type { TemplateFunction } from '../values.ts';
import { anything, define, text, withMust, type Functions } from './define.ts';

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
    return toBase32(toBuffer(bytes), { padding: true });
  }),
  b32dec: define([text], ([encoded], { budget }) => {
    budget.spend(encoded.length / 2);
    const compact = encoded.replace(/[\r\n]+/g, '');
    const [, digits] = /^([A-Z2-7]*)(?:=|={3,4}|={6})?$/.exec(compact) ?? [];
    if (digits === undefined || compact.length % 8 !== 0) refuse('the string is not padded base32');
    // Go drops the bits that are left over, and the library wants none.
    const whole = fromBase32(digits.padEnd(compact.length, 'A'));
    return fromBuffer(whole.subarray(0, (digits.length * 5) >> 3));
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

function hashing(algorithm: string): TemplateFunction {
  return define([text], ([bytes], { budget }) => {
    budget.spend(10);
    return createHash(algorithm).update(bytes, 'latin1').digest('hex');
  });
}

function writingJson(style: JsonStyle): TemplateFunction {
  return define([anything], ([value], { budget }) => writeJson(value, style, budget));
}
