// ASN.1 by node-forge, which holds bytes as the engine does: one character for each.
import forge from 'node-forge';
import { attempt, refuse } from '../errors.ts';

export type Element = forge.asn1.Asn1;

const { asn1 } = forge;
const { Class } = asn1;
export const { Type } = asn1;

const malformed = 'the data is not valid ASN.1: is it still in base64 or PEM?';

/** It takes BER too, which Windows and Java write. */
export function parse(bytes: string): Element {
  const options = { parseAllBytes: false, decodeBitStrings: false };
  return attempt(malformed, () => asn1.fromDer(bytes, options));
}

export const childrenOf = ({ value }: Element): Element[] => (Array.isArray(value) ? value : []);

export const at = (root: Element, ...path: number[]): Element =>
  path.reduce((parent, index) => childrenOf(parent)[index] ?? refuse(malformed), root);

/** The children whose tag is this number in square brackets. */
export const tagged = (parent: Element | undefined, tag: number): Element[] =>
  (parent ? childrenOf(parent) : []).filter(
    ({ tagClass, type }) => tagClass === Class.CONTEXT_SPECIFIC && type.valueOf() === tag,
  );

/** BER may cut a string into pieces. */
export const bytesOf = ({ value }: Element): string =>
  Array.isArray(value) ? value.map(bytesOf).join('') : value;

/** Whether a sequence starts with this object identifier. */
export const hasId = (element: Element, id: string): boolean =>
  bytesOf(at(element, 0)) === asn1.oidToDer(id).getBytes();

export const toDer = (element: Element): string => asn1.toDer(element).getBytes();

export const element = (type: forge.asn1.Type, value: string | Element[] = ''): Element =>
  asn1.create(Class.UNIVERSAL, type, Array.isArray(value), value);

/** `[0]`, around other elements or in place of a string's own tag. */
export const tagZero = (value: string | Element[]): Element =>
  asn1.create(Class.CONTEXT_SPECIFIC, Type.NONE, Array.isArray(value), value);

export const sequence = (...parts: Element[]): Element => element(Type.SEQUENCE, parts);
export const octets = (bytes: string): Element => element(Type.OCTETSTRING, bytes);
export const oid = (id: string): Element => element(Type.OID, asn1.oidToDer(id).getBytes());
export const integer = (number: number): Element =>
  element(Type.INTEGER, asn1.integerToDer(number).getBytes());
