import { createPublicKey, hash, randomBytes, sign, type KeyObject } from 'node:crypto';
import { isIP } from 'node:net';
import { toBuffer } from '../bytes.ts';
import { attempt, refuse } from '../errors.ts';
import { extensionIds, nameTags, type Certificate } from './certificates.ts';
import { der, Element, integer, octets, oid, sequence, tags } from './der.ts';

export interface Request {
  name: string;
  addresses: string[];
  hosts: string[];
  isAuthority: boolean;
  validity: [Date, Date];
  key: KeyObject;
  /** Without one, the certificate signs itself. */
  issuer?: { certificate: Certificate; key: KeyObject } | undefined;
}

const signatures = new Map([
  ['rsa', { digest: 'sha256', id: sequence(oid('1.2.840.113549.1.1.11'), der(tags.null)) }],
  ['ec', { digest: 'sha256', id: sequence(oid('1.2.840.10045.4.3.2')) }],
  ['ed25519', { digest: null, id: sequence(oid('1.3.101.112')) }],
]);
const yes = der(tags.boolean, Buffer.of(0xff));
const serverAndClient = sequence(oid('1.3.6.1.5.5.7.3.1'), oid('1.3.6.1.5.5.7.3.2'));

/** Returns the certificate in DER. */
export function issue(request: Request): Buffer {
  const { name, key, issuer, validity } = request;
  const signer = issuer?.key ?? key;
  const { digest, id } =
    signatures.get(signer.asymmetricKeyType ?? '') ??
    refuse('the key is not RSA, ECDSA or Ed25519');
  const commonName = der(tags.set, sequence(oid('2.5.4.3'), der(tags.utf8, toBuffer(name))));
  const subject = name ? sequence(commonName) : sequence();
  const publicKey = createPublicKey(key).export({ type: 'spki', format: 'der' });
  const body = sequence(
    der(tags.explicit, integer(2)),
    der(tags.integer, Buffer.of(1), randomBytes(16)),
    id,
    issuer?.certificate.subject ?? subject,
    sequence(...validity.map(timeOf)),
    subject,
    publicKey,
    der(tags.explicit + 3, sequence(...extensionsOf(request, publicKey))),
  );
  const signature = attempt('the key cannot sign', () => sign(digest, body, signer));
  return sequence(body, id, der(tags.bits, Buffer.of(0), signature));
}

function extensionsOf({ isAuthority, issuer, ...request }: Request, publicKey: Buffer): Buffer[] {
  // Signing and key encipherment, and for an authority the signing of certificates.
  const usage = der(tags.bits, isAuthority ? Buffer.of(2, 0xa4) : Buffer.of(5, 0xa0));
  const extensions = [
    sequence(extensionIds.keyUsage, yes, octets(usage)),
    sequence(extensionIds.purposes, octets(serverAndClient)),
    sequence(extensionIds.constraints, yes, octets(isAuthority ? sequence(yes) : sequence())),
  ];
  const add = (id: Buffer, value: Buffer): number => extensions.push(sequence(id, octets(value)));
  const keyId = hash('sha1', new Element(publicKey).at(1).content.subarray(1), 'buffer');
  if (isAuthority) add(extensionIds.keyId, octets(keyId));
  const issuerKeyId = Buffer.from(issuer?.certificate.keyId ?? '', 'hex');
  if (issuerKeyId.length > 0)
    add(extensionIds.issuerKeyId, sequence(der(tags.implicit, issuerKeyId)));
  const names = [
    ...request.hosts.map((host) => der(nameTags.dns, toBuffer(host))),
    ...request.addresses.map((address) => der(nameTags.ip, bytesOfAddress(address))),
  ];
  if (names.length > 0) add(extensionIds.names, sequence(Buffer.concat(names)));
  return extensions;
}

function timeOf(date: Date): Buffer {
  const year = date.getUTCFullYear();
  if (!(year >= 1950 && year <= 9999)) refuse('the number of days is out of range');
  const digits = date.toISOString().replace(/\.\d+|[-:T]/g, '');
  if (year >= 2050) return der(tags.generalizedTime, Buffer.from(digits));
  return der(tags.utcTime, Buffer.from(digits.slice(2)));
}

function bytesOfAddress(address: string): Buffer {
  if (isIP(address) === 4) return Buffer.from(address.split('.').map(Number));
  const host = URL.parse(`http://[${address}]`)?.hostname;
  if (!host || isIP(address) !== 6) refuse('an IP address is not valid');
  const [head = '', tail = ''] = host
    .slice(1, -1)
    .replace(/\w+/g, (group) => group.padStart(4, '0'))
    .split('::')
    .map((half) => half.replaceAll(':', ''));
  return Buffer.from(head + tail.padStart(32 - head.length, '0'), 'hex');
}
