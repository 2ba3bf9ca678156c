// RFC 7292. node-forge has a reader and a writer, but the writer knows RSA keys alone, and the reader
// fails on a password outside ASCII. Nor could they charge their work to a template's budget.
import { hash, type KeyObject } from 'node:crypto';
import type { Budget } from '../budget.ts';
import { fromBuffer, toBuffer } from '../bytes.ts';
import { refuse } from '../errors.ts';
import { Certificate } from './certificates.ts';
import {
  at,
  bytesOf,
  childrenOf,
  element,
  hasId,
  integer,
  octets,
  oid,
  parse,
  sequence,
  tagZero,
  toDer,
  Type,
  type Element,
} from './der.ts';
import { Password } from './password-encryption.ts';
import { keyOfDer } from './pem.ts';

const ids = {
  data: '1.2.840.113549.1.7.1',
  encryptedData: '1.2.840.113549.1.7.6',
  keyBag: '1.2.840.113549.1.12.10.1.1',
  shroudedKeyBag: '1.2.840.113549.1.12.10.1.2',
  certificateBag: '1.2.840.113549.1.12.10.1.3',
  x509: '1.2.840.113549.1.9.22.1',
  friendlyName: '1.2.840.113549.1.9.20',
  localKeyId: '1.2.840.113549.1.9.21',
  trustedByJava: '2.16.840.1.113894.746875.1.1',
  anyPurpose: '2.5.29.37.0',
};

export interface Store {
  key?: KeyObject | undefined;
  /** With a key, the first is its own. */
  certificates: Certificate[];
}

export function readPkcs12(bytes: string, secret: string, budget: Budget): Store {
  budget.spend(bytes.length * 4);
  const file = parse(bytes);
  const password = new Password(secret, budget);
  const content = bytesOf(at(file, 1, 1, 0));
  const macData = childrenOf(file)[2];
  if (macData) password.verify(macData, content);
  const bags = childrenOf(parse(content)).flatMap((safe) => {
    const body = at(safe, 1, 0);
    if (hasId(safe, ids.data)) return childrenOf(parse(bytesOf(body)));
    return childrenOf(parse(password.decrypt(at(body, 1, 1), bytesOf(at(body, 1, 2)))));
  });
  const valuesOf = (id: string): Element[] =>
    bags.filter((bag) => hasId(bag, id)).map((bag) => at(bag, 1, 0));
  const [key, another] = [
    ...valuesOf(ids.keyBag).map(toDer),
    ...valuesOf(ids.shroudedKeyBag).map((bag) => password.decrypt(at(bag, 0), bytesOf(at(bag, 1)))),
  ].map(toBuffer);
  if (another) refuse('the file holds more than one key');
  const certificates = valuesOf(ids.certificateBag).map(
    (bag) => new Certificate(toBuffer(bytesOf(at(bag, 1, 0))), budget),
  );
  return { key: key && keyOfDer(key, budget), certificates };
}

/** Without a key it writes a trust store, whose entries carry the mark that Java asks for. */
export function writePkcs12(
  { key, certificates }: Store,
  secret: string,
  budget: Budget,
  salts: () => string,
): Buffer {
  const password = new Password(secret, budget);
  const keyId = (own: Certificate): Element =>
    attribute(ids.localKeyId, octets(hash('sha1', own.x509.raw, 'binary')));
  const certificateBags = certificates.map((one, index) => {
    const attributes = key ? (index === 0 ? [keyId(one)] : []) : trusted(one);
    return typed(ids.certificateBag, typed(ids.x509, octets(fromBuffer(one.x509.raw))), attributes);
  });
  const { algorithm, encrypted } = password.encrypt(toDer(sequence(...certificateBags)), salts);
  const body = sequence(oid(ids.data), algorithm, tagZero(encrypted));
  const safes = [typed(ids.encryptedData, sequence(integer(0), body))];
  if (key) {
    const sealed = password.encrypt(
      fromBuffer(key.export({ type: 'pkcs8', format: 'der' })),
      salts,
    );
    const value = sequence(sealed.algorithm, octets(sealed.encrypted));
    const keyBag = typed(ids.shroudedKeyBag, value, certificates.slice(0, 1).map(keyId));
    safes.push(typed(ids.data, octets(toDer(sequence(keyBag)))));
  }
  const content = toDer(sequence(...safes));
  const macData = password.macData(content, salts());
  return toBuffer(toDer(sequence(integer(3), typed(ids.data, octets(content)), macData)));
}

function trusted({ x509 }: Certificate): Element[] {
  // Node gives no subject for a certificate whose name is empty.
  const name = (x509.subject || x509.fingerprint256).split('\n').reverse().join(',');
  return [
    attribute(ids.trustedByJava, oid(ids.anyPurpose)),
    attribute(ids.friendlyName, element(Type.BMPSTRING, name)),
  ];
}

function typed(id: string, value: Element, attributes: Element[] = []): Element {
  const set = attributes.length > 0 ? [element(Type.SET, attributes)] : [];
  return sequence(oid(id), tagZero([value]), ...set);
}

function attribute(id: string, value: Element): Element {
  return sequence(oid(id), element(Type.SET, [value]));
}
