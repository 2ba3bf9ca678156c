// A Go string is a run of bytes. The engine holds it as a JavaScript string with one character for
// each byte, and decodes it only where a function works on letters.
import { isUtf8 } from 'node:buffer';

export function fromBuffer(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength).toString('latin1');
}

export function toBuffer(bytes: string): Buffer {
  return Buffer.from(bytes, 'latin1');
}

export function isAscii(text: string): boolean {
  return !/[\x80-\uffff]/.test(text);
}

const strayBytes = 0xdc00;

/** A byte that is not part of a UTF-8 character becomes a lone surrogate, which `encode` undoes. */
export function decode(bytes: string): string {
  if (isAscii(bytes)) return bytes;
  const buffer = toBuffer(bytes);
  if (isUtf8(buffer)) return buffer.toString();
  const units = Buffer.alloc(bytes.length * 2);
  let end = 0;
  for (let at = 0; at < buffer.length;) {
    const size = characterSize(buffer, at);
    const first = buffer[at] ?? 0;
    if (size > 1) end += units.write(buffer.toString('utf8', at, at + size), end, 'utf16le');
    else end = units.writeUInt16LE(first < 0x80 ? first : strayBytes + first, end);
    at += size;
  }
  return units.toString('utf16le', 0, end);
}

export function encode(text: string): string {
  if (isAscii(text)) return text;
  if (text.isWellFormed()) return Buffer.from(text).toString('latin1');
  const bytes = Buffer.alloc(text.length * 3);
  let end = 0;
  for (const character of text) {
    const stray =
      strayByte(character) ?? (character < '\x80' ? character.charCodeAt(0) : undefined);
    end = stray === undefined ? end + bytes.write(character, end) : bytes.writeUInt8(stray, end);
  }
  return bytes.toString('latin1', 0, end);
}

/** The byte that a decoded character stands for, if it was no character. */
export function strayByte(character: string): number | undefined {
  const byte = character.charCodeAt(0) - strayBytes;
  return byte >= 0x80 && byte <= 0xff ? byte : undefined;
}

function characterSize(bytes: Buffer, at: number): number {
  const first = bytes[at] ?? 0;
  if (first < 0xc2 || ((bytes[at + 1] ?? 0) & 0xc0) !== 0x80) return 1;
  const size = Math.clz32(~first << 24);
  return isUtf8(bytes.subarray(at, at + size)) ? size : 1;
}

/** The UTF-8 of a code point, or of U+FFFD if there is no such character. */
export function encodeRune(code: number): string {
  const isValid = code >= 0 && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
  return encode(String.fromCodePoint(isValid ? code : 0xfffd));
}

export function hexOf(code: number, digits: number): string {
  return code.toString(16).padStart(digits, '0');
}
