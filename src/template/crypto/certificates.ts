import { X509Certificate } from 'node:crypto';
import { SocketAddress } from 'node:net';
import type { Budget } from '../budget.ts';
import { fromBuffer } from '../bytes.ts';
import { attempt, refuse } from '../errors.ts';
import { Element, oid, tags } from './der.ts';
import { blocksOf, pemOf } from './pem.ts';

export const extensionIds = {
  keyId: oid('2.5.29.14'),
  keyUsage: oid('2.5.29.15'),
  names: oid('2.5.29.17'),
  constraints: oid('2.5.29.19'),
  issuerKeyId: oid('2.5.29.35'),
  purposes: oid('2.5.29.37'),
};

export const nameTags = { dns: 0x82, ip: 0x87, email: 0x81, uri: 0x86 };

const stepsPerCertificate = 1500;

export class Certificate {
  readonly x509: X509Certificate;
  /** Empty if the certificate has none. */
  readonly keyId: string;
  readonly issuerKeyId: string;
  readonly #body: Element;

  constructor(bytes: Buffer, budget: Budget) {
    budget.spend(stepsPerCertificate + bytes.length);
    this.x509 = attempt('a certificate is damaged', () => new X509Certificate(bytes));
    this.#body = new Element(this.x509.raw).at(0);
    const issuer = this.#extension(extensionIds.issuerKeyId)?.find(tags.implicit);
    this.keyId = this.#extension(extensionIds.keyId)?.content.toString('hex') ?? '';
    this.issuerKeyId = issuer?.content.toString('hex') ?? '';
  }

  get isRoot(): boolean {
    return this.issuerKeyId === '' || this.issuerKeyId === this.keyId;
  }

  get pem(): string {
    return pemOf({ type: 'CERTIFICATE', bytes: this.x509.raw });
  }

  get subject(): Buffer {
    return this.#body.at(this.#body.find(tags.explicit) ? 5 : 4).raw;
  }

  /** DNS names, then addresses, e-mail addresses and URIs. */
  get names(): string[] {
    const all = this.#extension(extensionIds.names)?.children ?? [];
    return Object.values(nameTags).flatMap((wanted) =>
      all
        .filter(({ tag }) => tag === wanted)
        .map(({ content }) => (wanted === nameTags.ip ? addressOf(content) : fromBuffer(content))),
    );
  }

  #extension(id: Buffer): Element | undefined {
    const extensions = this.#body.find(tags.explicit + 3)?.at(0).children;
    const value = extensions?.find((one) => one.at(0).is(id))?.find(tags.octets);
    return value && new Element(value.content);
  }
}

function addressOf(bytes: Buffer): string {
  if (bytes.length === 4) return bytes.join('.');
  if (bytes.length !== 16) refuse('a certificate is damaged');
  const address = bytes.toString('hex').replace(/.{4}(?!$)/g, '$&:');
  return new SocketAddress({ address, family: 'ipv6' }).address;
}

/** Other blocks, such as the key in the same file, are passed over. */
export function certificatesOf(text: string, budget: Budget): [Certificate, ...Certificate[]] {
  const [first, ...others] = blocksOf(text, budget)
    .filter(({ type }) => type === 'CERTIFICATE')
    .map(({ bytes }) => new Certificate(bytes, budget));
  return [first ?? refuse('the string holds no certificate in PEM'), ...others];
}

/** From the leaf to the root, by key identifiers. Undefined unless they form one chain. */
export function chainOf(all: Certificate[]): Certificate[] | undefined {
  const issuers = new Map(
    all.map((one) => [one, all.find((other) => other !== one && other.keyId === one.issuerKeyId)]),
  );
  // A root without the identifier of its issuer must not be taken for the child of a leaf.
  for (const one of all) if (one.isRoot) issuers.delete(one);
  const parents = new Set(issuers.values());
  const leaves = all.filter((one) => !parents.has(one));
  if (leaves.length !== 1) return undefined;
  const chain: Certificate[] = [];
  for (let [next] = leaves; next; next = issuers.get(next)) {
    if (chain.push(next) > all.length) return undefined;
  }
  return chain;
}
