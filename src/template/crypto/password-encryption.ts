// How PKCS#12 turns a password into keys: its own way (RFC 7292, B.2) and PBES2 (RFC 8018).
import { createCipheriv, createDecipheriv, createHmac, hash, pbkdf2Sync } from 'node:crypto';
import type { Budget } from '../budget.ts';
import { decode, toBuffer } from '../bytes.ts';
import { attempt, refuse } from '../errors.ts';
import { der, Element, integer, octets, oid, sequence, tags } from './der.ts';
import { decryptRc2 } from './rc2.ts';

const pbes2 = oid('1.2.840.113549.1.5.13');
const pbkdf2 = oid('1.2.840.113549.1.5.12');
const aes256 = oid('2.16.840.1.101.3.4.1.42');
const sha256 = oid('2.16.840.1.101.3.4.2.1');
const hmacSha256 = oid('1.2.840.113549.2.9');

const digests: [Buffer, string][] = [
  [oid('1.3.14.3.2.26'), 'sha1'],
  [sha256, 'sha256'],
  [oid('2.16.840.1.101.3.4.2.2'), 'sha384'],
  [oid('2.16.840.1.101.3.4.2.3'), 'sha512'],
  [oid('1.2.840.113549.2.7'), 'sha1'],
  [hmacSha256, 'sha256'],
  [oid('1.2.840.113549.2.10'), 'sha384'],
  [oid('1.2.840.113549.2.11'), 'sha512'],
];

const ciphers: [Buffer, { name: string; keyBytes: number }][] = [
  [oid('1.2.840.113549.1.12.1.3'), { name: 'des-ede3-cbc', keyBytes: 24 }],
  [oid('1.2.840.113549.1.12.1.5'), { name: 'rc2', keyBytes: 16 }],
  [oid('1.2.840.113549.1.12.1.6'), { name: 'rc2', keyBytes: 5 }],
  [oid('1.2.840.113549.3.7'), { name: 'des-ede3-cbc', keyBytes: 24 }],
  [oid('2.16.840.1.101.3.4.1.2'), { name: 'aes-128-cbc', keyBytes: 16 }],
  [oid('2.16.840.1.101.3.4.1.22'), { name: 'aes-192-cbc', keyBytes: 24 }],
  [aes256, { name: 'aes-256-cbc', keyBytes: 32 }],
];

const purposes = { key: 1, iv: 2, mac: 3 };
const ownRounds = 2048;
const stepsPerHash = 6;
const stepsPerNativeRound = 2;

interface Derivation {
  digest: string;
  salt: Buffer;
  rounds: number;
}

export class Password {
  readonly #bytes: Buffer;
  readonly #budget: Budget;
  #wide: Buffer;

  constructor(password: string, budget: Budget) {
    budget.spend(password.length * 2);
    this.#bytes = toBuffer(password);
    this.#wide = Buffer.from(`${decode(password)}\0`, 'utf16le').swap16();
    this.#budget = budget;
  }

  verify(macData: Element, content: Buffer): void {
    const derivation = {
      digest: lookUp(digests, macData.at(0, 0)),
      salt: macData.at(1).content,
      rounds: macData.children[2]?.number ?? 1,
    };
    const matches = (): boolean => this.#mac(content, derivation).equals(macData.at(0, 1).content);
    if (matches()) return;
    // Some tools write an empty password without its closing zeros.
    if (this.#bytes.length === 0) this.#wide = this.#bytes;
    if (this.#bytes.length > 0 || !matches()) refuse('the password is wrong');
  }

  macData(content: Buffer, salt: Buffer): Buffer {
    const mac = this.#mac(content, { digest: 'sha256', salt, rounds: ownRounds });
    const algorithm = sequence(sha256, der(tags.null));
    return sequence(sequence(algorithm, octets(mac)), octets(salt), integer(ownRounds));
  }

  decrypt(algorithm: Element, data: Buffer): Buffer {
    this.#budget.spend(data.length * 2);
    const { name, key, iv } = this.#cipherOf(algorithm);
    return attempt('the password is wrong, or the data is damaged', () => {
      if (name === 'rc2') return decryptRc2(key, iv, data);
      const decipher = createDecipheriv(name, key, iv);
      return Buffer.concat([decipher.update(data), decipher.final()]);
    });
  }

  /** AES-256 with PBKDF2, which OpenSSL 1.1.1 and Java 12 read. */
  encrypt(data: Buffer, salts: () => Buffer): { algorithm: Buffer; encrypted: Buffer } {
    const prf = sequence(hmacSha256, der(tags.null));
    const kdf = sequence(pbkdf2, sequence(octets(salts()), integer(ownRounds), prf));
    const algorithm = sequence(pbes2, sequence(kdf, sequence(aes256, octets(salts()))));
    const { name, key, iv } = this.#cipherOf(new Element(algorithm));
    const cipher = createCipheriv(name, key, iv);
    return { algorithm, encrypted: Buffer.concat([cipher.update(data), cipher.final()]) };
  }

  #cipherOf(algorithm: Element): { name: string; key: Buffer; iv: Buffer } {
    const isPbes2 = algorithm.at(0).is(pbes2);
    const { name, keyBytes } = lookUp(ciphers, isPbes2 ? algorithm.at(1, 1) : algorithm);
    const settings = isPbes2 ? algorithm.at(1, 0, 1) : algorithm.at(1);
    const [salt, rounds] = [settings.at(0).content, Math.max(settings.at(1).number, 1)];
    if (!isPbes2) {
      const derivation = { digest: 'sha1', salt, rounds };
      const key = this.#derive(derivation, purposes.key, keyBytes);
      return { name, key, iv: this.#derive(derivation, purposes.iv, 8) };
    }
    const prf = settings.find(tags.sequence);
    this.#budget.spend(200 + rounds * stepsPerNativeRound * (prf?.at(0).is(hmacSha256) ? 1 : 2));
    const key = pbkdf2Sync(
      this.#bytes,
      salt,
      rounds,
      keyBytes,
      prf ? lookUp(digests, prf) : 'sha1',
    );
    return { name, key, iv: algorithm.at(1, 1, 1).content };
  }

  #mac(content: Buffer, derivation: Derivation): Buffer {
    const { digest } = derivation;
    const key = this.#derive(derivation, purposes.mac, hash(digest, '', 'buffer').length);
    return createHmac(digest, key).update(content).digest();
  }

  #derive({ digest, salt, rounds }: Derivation, purpose: number, size: number): Buffer {
    const block = ['sha1', 'sha256'].includes(digest) ? 64 : 128;
    const filled = (bytes: Buffer): Buffer =>
      bytes.length === 0 ? bytes : Buffer.alloc(Math.ceil(bytes.length / block) * block, bytes);
    const input = Buffer.concat([Buffer.alloc(block, purpose), filled(salt), filled(this.#wide)]);
    let derived = Buffer.alloc(0);
    while (derived.length < size) {
      this.#budget.spend(input.length + rounds * stepsPerHash);
      let part = hash(digest, input, 'buffer');
      for (let round = 1; round < rounds; round++) part = hash(digest, part, 'buffer');
      derived = Buffer.concat([derived, part]);
      const addend = filled(part);
      for (let at = block; at < input.length; at += block) {
        addWithOne(input.subarray(at, at + block), addend);
      }
    }
    return derived.subarray(0, size);
  }
}

function addWithOne(sum: Buffer, addend: Buffer): void {
  for (let at = sum.length - 1, carry = 1; at >= 0; at--, carry >>= 8) {
    carry += sum.readUInt8(at) + addend.readUInt8(at);
    sum[at] = carry;
  }
}

function lookUp<T>(table: [Buffer, T][], algorithm: Element): T {
  const [, found] = table.find(([id]) => algorithm.at(0).is(id)) ?? [];
  return found ?? refuse('the file uses an algorithm that is not supported');
}
