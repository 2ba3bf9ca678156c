import { refuse } from '../errors.ts';

export const tags = {
  ...{ boolean: 1, integer: 2, bits: 3, octets: 4, null: 5, oid: 6, utf8: 12 },
  ...{ utcTime: 23, generalizedTime: 24, bmp: 30, sequence: 0x30, set: 0x31 },
  /** Add the number in square brackets. */
  ...{ implicit: 0x80, explicit: 0xa0 },
};

const constructed = 0x20;
const deepest = 16;

/** One ASN.1 value, read no deeper than it is asked. It takes BER, which Windows and Java write. */
export class Element {
  readonly tag: number;
  readonly content: Buffer;
  readonly raw: Buffer;
  #children: Element[] | undefined;

  constructor(bytes: Buffer, depth = 0) {
    const [tag, first] = bytes;
    if (tag === undefined || first === undefined || first > 0x84 || depth > deepest) malformed();
    const start = 2 + Math.max(first - 0x80, 0);
    let end = start + (first > 0x80 ? unsigned(bytes.subarray(2, start)) : first % 0x80);
    const isOpen = first === 0x80;
    while (isOpen && bytes[end] !== 0)
      end += new Element(bytes.subarray(end), depth + 1).raw.length;
    if (end > bytes.length) malformed();
    this.tag = tag;
    this.content = bytes.subarray(start, end);
    this.raw = bytes.subarray(0, isOpen ? end + 2 : end);
  }

  get children(): Element[] {
    if (this.#children) return this.#children;
    const children: Element[] = [];
    for (let rest = this.content; rest.length > 0;) {
      const child = new Element(rest);
      children.push(child);
      rest = rest.subarray(child.raw.length);
    }
    return (this.#children = children);
  }

  at(...path: number[]): Element {
    return path.reduce<Element>((parent, index) => parent.children[index] ?? malformed(), this);
  }

  find(tag: number): Element | undefined {
    return this.children.find((child) => child.tag === tag);
  }

  /** BER may cut a string into pieces. */
  get octets(): Buffer {
    if ((this.tag & constructed) === 0) return this.content;
    return Buffer.concat(this.children.map(({ content }) => content));
  }

  get number(): number {
    return unsigned(this.content);
  }

  is(id: Buffer): boolean {
    return this.raw.equals(id);
  }
}

function unsigned(bytes: Buffer): number {
  return bytes.reduce((sum, byte) => sum * 256 + byte, 0);
}

function malformed(): never {
  refuse('the data is not valid ASN.1: is it still in base64 or PEM?');
}

function bigEndian(number: number): Buffer {
  const hex = number.toString(16);
  return Buffer.from(hex.length % 2 === 0 ? hex : `0${hex}`, 'hex');
}

export function der(tag: number, ...parts: Uint8Array[]): Buffer {
  const content = Buffer.concat(parts);
  const size = bigEndian(content.length);
  const header = content.length < 0x80 ? [tag, ...size] : [tag, 0x80 + size.length, ...size];
  return Buffer.concat([Buffer.from(header), content]);
}

export function sequence(...parts: Uint8Array[]): Buffer {
  return der(tags.sequence, ...parts);
}

export function octets(bytes: Uint8Array): Buffer {
  return der(tags.octets, bytes);
}

export function integer(number: number): Buffer {
  const bytes = bigEndian(number);
  return der(tags.integer, Buffer.alloc((bytes[0] ?? 0) >> 7), bytes);
}

export function oid(dotted: string): Buffer {
  const [first = 0, second = 0, ...others] = dotted.split('.').map(Number);
  const base128 = (arc: number, more = 0): number[] => [
    ...(arc < 128 ? [] : base128(arc >> 7, 0x80)),
    (arc % 128) + more,
  ];
  return der(
    tags.oid,
    Buffer.from([first * 40 + second, ...others].flatMap((arc) => base128(arc))),
  );
}
