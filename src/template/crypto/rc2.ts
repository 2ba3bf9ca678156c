// RFC 2268, to decrypt only. Older tools protect a PKCS#12 file's certificates with RC2, and
// Node's OpenSSL has it only in a provider that is not loaded.
import { refuse } from '../errors.ts';

const permutation = Buffer.from(
  'd978f9c419ddb5ed28e9fd794aa0d89dc67e37832b76538e624c6488448bfba2' +
    '179a59f587b34f1361456d8d09817d32bd8f40eb86b77b0bf09521225c6b4e82' +
    '54d66593ce60b21c7356c014a78cf1dc1275ca1f3bbee4d1423dd430a33cb626' +
    '6fbf0eda4669075727f21d9bbc944303f811c7f690ef3ee706c3d52fc8661ed7' +
    '08e8eade8052eef784aa72ac354d6a2a961ad2715a1549744b9fd05e0418a4ec' +
    'c2e0416e0f51cbcc2491af50a1f47039997c3a8523b8b47afc02365b25559731' +
    '2d5dfa98e38a92ae05df2910676cbac9d300e6cfe19ea82c6316013f58e289a9' +
    '0d38341bab33ffb0bb480c5fb9b1cd2ec5f3db47e5a59c770aa62068fe7fc1ad',
  'hex',
);
const rotations = [1, 2, 3, 5];
const blockBytes = 8;

/** CBC with padding, and as many effective bits as the key has. */
export function decryptRc2(key: Buffer, iv: Buffer, data: Buffer): Buffer {
  const schedule = expanded(key);
  const previous = Buffer.concat([iv, data]);
  const plain = Buffer.from(data);
  for (let at = 0; at + blockBytes <= plain.length; at += blockBytes) {
    decryptBlock(plain.subarray(at, at + blockBytes), schedule);
  }
  plain.forEach((byte, at) => (plain[at] = byte ^ previous.readUInt8(at)));
  const padding = plain.at(-1) ?? 0;
  if (padding < 1 || padding > blockBytes) refuse('the password is wrong, or the data is damaged');
  return plain.subarray(0, -padding);
}

function expanded(key: Buffer): Buffer {
  const size = key.length;
  const bytes = Buffer.concat([key], 128);
  const at = (index: number): number => bytes.readUInt8(index);
  const permuted = (index: number): number => permutation.readUInt8(index & 0xff);
  for (let i = size; i < 128; i++) bytes[i] = permuted(at(i - 1) + at(i - size));
  bytes[128 - size] = permuted(at(128 - size));
  for (let i = 127 - size; i >= 0; i--) bytes[i] = permuted(at(i + 1) ^ at(i + size));
  return bytes;
}

function decryptBlock(block: Buffer, schedule: Buffer): void {
  const word = (index: number): number => block.readUInt16LE((index & 3) * 2);
  const put = (index: number, value: number): number =>
    block.writeUInt16LE(value & 0xffff, index * 2);
  const keyWord = (index: number): number => schedule.readUInt16LE(index * 2);
  for (let step = 63; step >= 0; step--) {
    const i = step % 4;
    const by = rotations[i] ?? 0;
    const rotated = (word(i) >> by) | (word(i) << (16 - by));
    put(i, rotated - keyWord(step) - (word(i - 1) & word(i - 2)) - (~word(i - 1) & word(i - 3)));
    if (step !== 44 && step !== 20) continue;
    for (const j of [3, 2, 1, 0]) put(j, word(j) - keyWord(word(j - 1) & 63));
  }
}
