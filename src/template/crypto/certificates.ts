import { X509Certificate } from 'node:crypto';
import { SocketAddress } from 'node:net';
import type { Budget } from '../budget.ts';
import { fromBuffer, toBuffer } from '../bytes.ts';
import { attempt, refuse } from '../errors.ts';
import { at, bytesOf, childrenOf, hasId, parse, tagged, type Element } from './der.ts';
import { blocksOf, pemOf } from './pem.ts';

const extensionIds = { keyId: '2.5.29.14', names: '2.5.29.17', issuerKeyId: '2.5.29.35' };

export const nameTags = { dns: 2, ip: 7, email: 1, uri: 6 };

const stepsPerCertificate = 1500;

export class Certificate {
  readonly x509: X509Certificate;
  /** Bytes. Empty if the certificate has none. */
  readonly keyId: string;
  readonly issuerKeyId: string;
  readonly #body: Element;

  constructor(bytes: Buffer, budget: Budget) {
    budget.spend(stepsPerCertificate + bytes.length);
    this.x509 = attempt('a certificate is damaged', () => new X509Certificate(bytes));
    this.#body = at(parse(fromBuffer(this.x509.raw)), 0);
    const own = this.#extension(extensionIds.keyId);
    this.keyId = own ? bytesOf(own) : '';
    this.issuerKeyId = tagged(this.#extension(extensionIds.issuerKeyId), 0).map(bytesOf)[0] ?? '';
  }

  get isRoot(): boolean {
    return this.issuerKeyId === '' || this.issuerKeyId === this.keyId;
  }

  get pem(): string {
    return pemOf({ type: 'CERTIFICATE', bytes: this.x509.raw });
  }

  /** It comes after the version, which the first certificates did not have. */
  get subject(): Element {
    return at(this.#body, tagged(this.#body, 0).length + 4);
  }

  /** DNS names, then addresses, e-mail addresses and URIs. */
  get names(): string[] {
    const all = this.#extension(extensionIds.names);
    return Object.values(nameTags).flatMap((tag) =>
      tagged(all, tag)
        .map(bytesOf)
        .map((name) => (tag === nameTags.ip ? addressOf(toBuffer(name)) : name)),
    );
  }

  #extension(id: string): Element | undefined {
    const all = tagged(this.#body, 3).flatMap((list) => childrenOf(at(list, 0)));
    const value = all.filter((one) => hasId(one, id)).map((one) => childrenOf(one).at(-1))[0];
    return value && parse(bytesOf(value));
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
