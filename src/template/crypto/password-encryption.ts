// How PKCS#12 turns a password into keys: its own way (RFC 7292, B.2) and PBES2 (RFC 8018).
import { createCipheriv, createDecipheriv, createHmac, hash, pbkdf2Sync } from 'node:crypto';
import forge from 'node-forge';
import type { Budget } from '../budget.ts';
import { decode, fromBuffer, toBuffer } from '../bytes.ts';
import { attempt, refuse } from '../errors.ts';
import {
  at,
  bytesOf,
  childrenOf,
  element,
  hasId,
  integer,
  octets,
  oid,
  sequence,
  Type,
  type Element,
} from './der.ts';

const pbes2 = '1.2.840.113549.1.5.13';
const pbkdf2 = '1.2.840.113549.1.5.12';
const aes256 = '2.16.840.1.101.3.4.1.42';
const sha256 = '2.16.840.1.101.3.4.2.1';
const hmacSha256 = '1.2.840.113549.2.9';

const digests = {
  '1.3.14.3.2.26': 'sha1',
  [sha256]: 'sha256',
  '2.16.840.1.101.3.4.2.2': 'sha384',
  '2.16.840.1.101.3.4.2.3': 'sha512',
  '1.2.840.113549.2.7': 'sha1',
  [hmacSha256]: 'sha256',
  '1.2.840.113549.2.10': 'sha384',
  '1.2.840.113549.2.11': 'sha512',
} as const;

const ciphers = {
  '1.2.840.113549.1.12.1.3': { name: 'des-ede3-cbc', keyBytes: 24 },
  '1.2.840.113549.1.12.1.5': { name: 'rc2', keyBytes: 16 },
  '1.2.840.113549.1.12.1.6': { name: 'rc2', keyBytes: 5 },
  '1.2.840.113549.3.7': { name: 'des-ede3-cbc', keyBytes: 24 },
  '2.16.840.1.101.3.4.1.2': { name: 'aes-128-cbc', keyBytes: 16 },
  '2.16.840.1.101.3.4.1.22': { name: 'aes-192-cbc', keyBytes: 24 },
  [aes256]: { name: 'aes-256-cbc', keyBytes: 32 },
};

const purposes = { key: 1, iv: 2, mac: 3 };
const ownRounds = 2048;
const stepsPerHash = 6;
const stepsPerNativeRound = 2;
const undecipherable = 'the password is wrong, or the data is damaged';

interface Derivation {
  digest: (typeof digests)[keyof typeof digests];
  salt: string;
  rounds: number;
}

export class Password {
  readonly #bytes: Buffer;
  readonly #budget: Budget;
  #text: string | null;

  constructor(password: string, budget: Budget) {
    budget.spend(password.length * 2);
    this.#bytes = toBuffer(password);
    this.#text = decode(password);
    this.#budget = budget;
  }

  verify(macData: Element, content: string): void {
    const derivation = {
      digest: lookUp(digests, at(macData, 0, 0)),
      salt: bytesOf(at(macData, 1)),
      rounds: roundsOf(childrenOf(macData)[2]),
    };
    const matches = (): boolean => this.#mac(content, derivation) === bytesOf(at(macData, 0, 1));
    if (matches()) return;
    // Some tools write an empty password without its closing zeros.
    if (this.#text === '') this.#text = null;
    if (this.#text !== null || !matches()) refuse('the password is wrong');
  }

  macData(content: string, salt: string): Element {
    const mac = this.#mac(content, { digest: 'sha256', salt, rounds: ownRounds });
    const algorithm = sequence(oid(sha256), element(Type.NULL));
    return sequence(sequence(algorithm, octets(mac)), octets(salt), integer(ownRounds));
  }

  decrypt(algorithm: Element, data: string): string {
    this.#budget.spend(data.length * 2);
    const { name, key, iv } = this.#cipherOf(algorithm);
    return attempt(undecipherable, () => {
      if (name === 'rc2') return decryptRc2(key, iv, data);
      const decipher = createDecipheriv(name, key, iv);
      return decipher.update(data, 'latin1', 'latin1') + decipher.final('latin1');
    });
  }

  /** AES-256 with PBKDF2, which OpenSSL 1.1.1 and Java 12 read. */
  encrypt(data: string, salts: () => string): { algorithm: Element; encrypted: string } {
    const prf = sequence(oid(hmacSha256), element(Type.NULL));
    const kdf = sequence(oid(pbkdf2), sequence(octets(salts()), integer(ownRounds), prf));
    const algorithm = sequence(oid(pbes2), sequence(kdf, sequence(oid(aes256), octets(salts()))));
    const { name, key, iv } = this.#cipherOf(algorithm);
    const cipher = createCipheriv(name, key, iv);
    return {
      algorithm,
      encrypted: cipher.update(data, 'latin1', 'latin1') + cipher.final('latin1'),
    };
  }

  #cipherOf(algorithm: Element): { name: string; key: Buffer; iv: Buffer } {
    const isPbes2 = hasId(algorithm, pbes2);
    const { name, keyBytes } = lookUp(ciphers, isPbes2 ? at(algorithm, 1, 1) : algorithm);
    const settings = isPbes2 ? at(algorithm, 1, 0, 1) : at(algorithm, 1);
    const [salt, rounds] = [bytesOf(at(settings, 0)), roundsOf(at(settings, 1))];
    if (!isPbes2) {
      const derivation = { digest: 'sha1', salt, rounds } as const;
      const key = this.#derive(derivation, purposes.key, keyBytes);
      return { name, key, iv: this.#derive(derivation, purposes.iv, 8) };
    }
    const prf = childrenOf(settings).find(({ type }) => type === Type.SEQUENCE);
    const digest = prf ? lookUp(digests, prf) : 'sha1';
    this.#budget.spend(200 + rounds * stepsPerNativeRound * (digest === 'sha256' ? 1 : 2));
    const key = pbkdf2Sync(this.#bytes, toBuffer(salt), rounds, keyBytes, digest);
    return { name, key, iv: toBuffer(bytesOf(at(algorithm, 1, 1, 1))) };
  }

  #mac(content: string, derivation: Derivation): string {
    const { digest } = derivation;
    const key = this.#derive(derivation, purposes.mac, hash(digest, '', 'buffer').length);
    return createHmac(digest, key).update(content, 'latin1').digest('binary');
  }

  #derive({ digest, salt, rounds }: Derivation, purpose: number, size: number): Buffer {
    const md = forge.md[digest].create();
    const inputBytes = 3 * md.blockLength + salt.length + 2 * this.#bytes.length;
    this.#budget.spend(Math.ceil(size / md.digestLength) * (inputBytes + rounds * stepsPerHash));
    const saltBuffer = forge.util.createBuffer(salt);
    return toBuffer(
      forge.pkcs12.generateKey(this.#text, saltBuffer, purpose, rounds, size, md).getBytes(),
    );
  }
}

/** Node's OpenSSL has RC2, which older tools use for certificates, only in a provider that is not loaded. */
function decryptRc2(key: Buffer, iv: Buffer, data: string): string {
  const cipher = forge.rc2.createDecryptionCipher(fromBuffer(key), key.length * 8);
  // The library's own chaining takes quadratic time: seconds for a file at the limit.
  cipher.start(null);
  cipher.update(forge.util.createBuffer(data));
  const previous = Buffer.concat([iv, toBuffer(data)]);
  const plain = toBuffer(cipher.output.getBytes()).map((byte, i) => byte ^ previous.readUInt8(i));
  const padding = plain.at(-1) ?? 0;
  if (padding < 1 || padding > iv.length) refuse(undecipherable);
  return fromBuffer(plain.subarray(0, -padding));
}

/** A count of any length, so that a huge one runs out of steps. */
function roundsOf(count: Element | undefined): number {
  return (count && parseInt(forge.util.bytesToHex(bytesOf(count)), 16)) || 1;
}

function lookUp<T>(table: Record<string, T>, algorithm: Element): T {
  const [, found] = Object.entries(table).find(([id]) => hasId(algorithm, id)) ?? [];
  return found ?? refuse('the file uses an algorithm that is not supported');
}
