// node-forge signs with RSA keys alone, so it gives the parts, and Node the signature.
import { createPublicKey, hash, randomBytes, sign, type KeyObject } from 'node:crypto';
import { isIP } from 'node:net';
import forge from 'node-forge';
import { fromBuffer, toBuffer } from '../bytes.ts';
import { attempt, refuse } from '../errors.ts';
import { nameTags, type Certificate } from './certificates.ts';
import {
  at,
  bytesOf,
  element,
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
  ['rsa', { digest: 'sha256', id: sequence(oid('1.2.840.113549.1.1.11'), element(Type.NULL)) }],
  ['ec', { digest: 'sha256', id: sequence(oid('1.2.840.10045.4.3.2')) }],
  ['ed25519', { digest: null, id: sequence(oid('1.3.101.112')) }],
]);

/** Returns the certificate in DER. */
export function issue(request: Request): Buffer {
  const { name, key, issuer, validity } = request;
  const signer = issuer?.key ?? key;
  const { digest, id } =
    signatures.get(signer.asymmetricKeyType ?? '') ??
    refuse('the key is not RSA, ECDSA or Ed25519');
  const commonName = element(Type.SET, [sequence(oid('2.5.4.3'), element(Type.UTF8, name))]);
  const subject = name ? sequence(commonName) : sequence();
  const publicKey = parse(fromBuffer(createPublicKey(key).export({ type: 'spki', format: 'der' })));
  const body = sequence(
    tagZero([integer(2)]),
    element(Type.INTEGER, `\x01${fromBuffer(randomBytes(16))}`),
    id,
    issuer?.certificate.subject ?? subject,
    sequence(...validity.map(timeOf)),
    subject,
    publicKey,
    extensionsOf(request, publicKey),
  );
  const signed = attempt('the key cannot sign', () => sign(digest, toBuffer(toDer(body)), signer));
  return toBuffer(toDer(sequence(body, id, element(Type.BITSTRING, `\0${fromBuffer(signed)}`))));
}

function extensionsOf({ isAuthority, issuer, ...request }: Request, publicKey: Element): Element {
  const keyId = hash('sha1', toBuffer(bytesOf(at(publicKey, 1)).slice(1)), 'binary');
  const keyIdentifier = issuer?.certificate.keyId;
  const altNames = [
    ...request.hosts.map((value) => ({ type: nameTags.dns, value })),
    ...request.addresses.map((address) => ({ type: nameTags.ip, ip: normalized(address) })),
  ];
  const usage = { digitalSignature: true, keyEncipherment: true, keyCertSign: isAuthority };
  const certificate = forge.pki.createCertificate();
  certificate.setExtensions([
    { name: 'keyUsage', critical: true, ...usage },
    { name: 'extKeyUsage', serverAuth: true, clientAuth: true },
    { name: 'basicConstraints', critical: true, cA: isAuthority },
    ...(isAuthority ? [{ name: 'subjectKeyIdentifier', value: octets(keyId) }] : []),
    ...(keyIdentifier ? [{ name: 'authorityKeyIdentifier', keyIdentifier }] : []),
    ...(altNames.length > 0 ? [{ name: 'subjectAltName', altNames }] : []),
  ]);
  return forge.pki.certificateExtensionsToAsn1(certificate.extensions);
}

function timeOf(date: Date): Element {
  const year = date.getUTCFullYear();
  if (!(year >= 1950 && year <= 9999)) refuse('the number of days is out of range');
  if (year < 2050) return element(Type.UTCTIME, forge.asn1.dateToUtcTime(date));
  return element(Type.GENERALIZEDTIME, forge.asn1.dateToGeneralizedTime(date));
}

/** The library would take `::ffff:10.0.0.1` for IPv4. A URL writes all of it in hex. */
function normalized(address: string): string {
  if (isIP(address) === 4) return address;
  const host = isIP(address) === 6 ? URL.parse(`http://[${address}]`)?.hostname : undefined;
  return host?.slice(1, -1) ?? refuse('an IP address is not valid');
}
