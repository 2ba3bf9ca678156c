// RFC 7292. The libraries for it either know RSA keys alone or cannot be told to limit their work.
import { hash, type KeyObject } from 'node:crypto';
import type { Budget } from '../budget.ts';
import { toBuffer } from '../bytes.ts';
import { refuse } from '../errors.ts';
import { Certificate } from './certificates.ts';
import { der, Element, integer, octets, oid, sequence, tags } from './der.ts';
import { Password } from './password-encryption.ts';
import { keyOfDer } from './pem.ts';

const ids = {
  data: oid('1.2.840.113549.1.7.1'),
  encryptedData: oid('1.2.840.113549.1.7.6'),
  keyBag: oid('1.2.840.113549.1.12.10.1.1'),
  shroudedKeyBag: oid('1.2.840.113549.1.12.10.1.2'),
  certificateBag: oid('1.2.840.113549.1.12.10.1.3'),
  x509: oid('1.2.840.113549.1.9.22.1'),
  friendlyName: oid('1.2.840.113549.1.9.20'),
  localKeyId: oid('1.2.840.113549.1.9.21'),
  trustedByJava: oid('2.16.840.1.113894.746875.1.1'),
  anyPurpose: oid('2.5.29.37.0'),
};

export interface Store {
  key?: KeyObject | undefined;
  /** With a key, the first is its own. */
  certificates: Certificate[];
}

export function readPkcs12(bytes: string, secret: string, budget: Budget): Store {
  budget.spend(bytes.length * 4);
  const file = new Element(toBuffer(bytes));
  const password = new Password(secret, budget);
  const content = file.at(1, 1, 0).octets;
  const macData = file.children[2];
  if (macData) password.verify(macData, content);
  const bags = new Element(content).children.flatMap((safe) => {
    const body = safe.at(1, 0);
    const isPlain = safe.at(0).is(ids.data);
    const plain = isPlain ? body.octets : password.decrypt(body.at(1, 1), body.at(1, 2).octets);
    return new Element(plain).children;
  });
  const valuesOf = (id: Buffer): Element[] =>
    bags.filter((bag) => bag.at(0).is(id)).map((bag) => bag.at(1, 0));
  const [key, another] = [
    ...valuesOf(ids.keyBag).map(({ raw }) => raw),
    ...valuesOf(ids.shroudedKeyBag).map((bag) => password.decrypt(bag.at(0), bag.at(1).octets)),
  ];
  if (another) refuse('the file holds more than one key');
  const certificates = valuesOf(ids.certificateBag).map(
    (bag) => new Certificate(bag.at(1, 0).octets, budget),
  );
  return { key: key && keyOfDer(key, budget), certificates };
}

/** Without a key it writes a trust store, whose entries carry the mark that Java asks for. */
export function writePkcs12(
  { key, certificates }: Store,
  secret: string,
  budget: Budget,
  salts: () => Buffer,
): Buffer {
  const password = new Password(secret, budget);
  const keyId = (own: Certificate): Buffer =>
    attribute(ids.localKeyId, octets(hash('sha1', own.x509.raw, 'buffer')));
  const certificateBags = certificates.map((one, index) => {
    const attributes = key ? (index === 0 ? [keyId(one)] : []) : trusted(one);
    return bag(ids.certificateBag, typed(ids.x509, octets(one.x509.raw)), attributes);
  });
  const { algorithm, encrypted } = password.encrypt(sequence(...certificateBags), salts);
  const body = sequence(ids.data, algorithm, der(tags.implicit, encrypted));
  const safes = [typed(ids.encryptedData, sequence(integer(0), body))];
  if (key) {
    const sealed = password.encrypt(key.export({ type: 'pkcs8', format: 'der' }), salts);
    const value = sequence(sealed.algorithm, octets(sealed.encrypted));
    const keyBag = bag(ids.shroudedKeyBag, value, certificates.slice(0, 1).map(keyId));
    safes.push(typed(ids.data, octets(sequence(keyBag))));
  }
  const content = sequence(...safes);
  return sequence(integer(3), typed(ids.data, octets(content)), password.macData(content, salts()));
}

function trusted({ x509 }: Certificate): Buffer[] {
  // Node gives no subject for a certificate whose name is empty.
  const subject = x509.subject || x509.fingerprint256;
  const name = Buffer.from(subject.split('\n').reverse().join(','), 'utf16le').swap16();
  return [
    attribute(ids.trustedByJava, ids.anyPurpose),
    attribute(ids.friendlyName, der(tags.bmp, name)),
  ];
}

function typed(id: Buffer, value: Buffer): Buffer {
  return sequence(id, der(tags.explicit, value));
}

function attribute(id: Buffer, value: Buffer): Buffer {
  return sequence(id, der(tags.set, value));
}

function bag(id: Buffer, value: Buffer, attributes: Buffer[]): Buffer {
  const set = attributes.length > 0 ? [der(tags.set, ...attributes)] : [];
  return sequence(id, der(tags.explicit, value), ...set);
}
