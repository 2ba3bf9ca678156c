import { generateKeyPairSync, type KeyObject } from 'node:crypto';
import type { Budget } from '../budget.ts';
import { fromBuffer } from '../bytes.ts';
import { certificatesOf } from '../crypto/certificates.ts';
import { issue, type Request } from '../crypto/issuing.ts';
import { pemOf, pkcs8Of, privateKeyOf, stepsPerKey, stepsToUse } from '../crypto/pem.ts';
import { refuse } from '../errors.ts';
import { Dict, Struct, type Run, type TemplateFunction, type Value } from '../values.ts';
import { define, int, list, refined, text, type Functions, type Parameter } from './define.ts';
import { fromBase64 } from './encodings.ts';

class Pair extends Struct {
  readonly type = 'sprig.certificate';
  readonly certificate: string;
  readonly key: string;

  constructor(certificate: string, key: string) {
    super();
    this.certificate = certificate;
    this.key = key;
  }

  text(): string {
    return `{${this.certificate} ${this.key}}`;
  }

  override json(): Dict {
    return new Dict(Object.entries({ Cert: this.certificate, Key: this.key }));
  }

  member(name: string): TemplateFunction | undefined {
    const field = this.json().get(name);
    return field === undefined ? undefined : define([], () => field);
  }
}

const millisecondsPerDay = 86_400_000;
const stepsPerRsaKey = { 2048: 300_000, 4096: 1_100_000 };

const key = refined(text, privateKeyOf);
const decoded = refined(text, (encoded) =>
  fromBuffer(fromBase64(encoded) ?? refuse('the string is not padded base64')),
);

const names: Parameter<string[]> = {
  expected: 'a list of strings',
  accept: (value, budget) =>
    list.accept(value ?? [], budget)?.map((item) => {
      if (typeof item !== 'string') refuse('the names and addresses must be strings');
      budget.spend(40 + item.length);
      return item;
    }),
};

const authority: Parameter<Request['issuer']> = {
  expected: 'a certificate from `genCA` or `buildCustomCert`',
  accept(value, budget) {
    if (!(value instanceof Pair)) return undefined;
    const [certificate] = certificatesOf(value.certificate, budget);
    const own = privateKeyOf(value.key, budget);
    if (!certificate.x509.checkPrivateKey(own)) refuse("the authority's key is not its own");
    return { certificate, key: own };
  },
};

const genCAWithKey = define([text, int, key], ([name, days, own], run) =>
  pairFor({ name, addresses: [], hosts: [], isAuthority: true, key: own }, days, run),
);
const genSelfSignedCertWithKey = define(
  [text, names, names, int, key],
  ([name, addresses, hosts, days, own], run) =>
    pairFor({ name, addresses, hosts, isAuthority: false, key: own }, days, run),
);
const genSignedCertWithKey = define(
  [text, names, names, int, authority, key],
  ([name, addresses, hosts, days, issuer, own], run) =>
    pairFor({ name, addresses, hosts, isAuthority: false, issuer, key: own }, days, run),
);

export const functions: Functions = {
  genPrivateKey: define([text], ([type], run) =>
    run.keep('genPrivateKey', [type], () => keyText(newKey(type, run.budget))),
  ),
  ...{ genCAWithKey, genSelfSignedCertWithKey, genSignedCertWithKey },
  genCA: withNewKey('genCA', 2, genCAWithKey),
  genSelfSignedCert: withNewKey('genSelfSignedCert', 4, genSelfSignedCertWithKey),
  genSignedCert: withNewKey('genSignedCert', 5, genSignedCertWithKey),
  buildCustomCert: define([decoded, decoded], ([certificate, own], { budget }) => {
    certificatesOf(certificate, budget);
    privateKeyOf(own, budget);
    return new Pair(certificate, own);
  }),
};

function withNewKey(name: string, count: number, generate: TemplateFunction): TemplateFunction {
  return (args, run) => {
    if (args.length !== count) refuse(`it takes ${count} arguments, not ${args.length}`);
    // The key outlasts a change of the certificate's names.
    const own = run.keep(`${name}.key`, [], () => keyText(newRsaKey(2048, run.budget)));
    return generate([...args, own], run);
  };
}

function pairFor(request: Omit<Request, 'validity'>, days: number, run: Run): Value {
  run.budget.spend(stepsToUse(request.issuer?.key ?? request.key));
  const { name, addresses, hosts, isAuthority, issuer } = request;
  const own = keyText(request.key);
  const terms = [name, addresses, hosts, isAuthority, days, issuer?.certificate.pem, own];
  const certificate = run.keep('certificate', [JSON.stringify(terms)], () => {
    const now = run.now();
    const end = now + days * millisecondsPerDay;
    const bytes = issue({ ...request, validity: [new Date(now), new Date(end)] });
    return pemOf({ type: 'CERTIFICATE', bytes });
  });
  return new Pair(certificate, own);
}

function newKey(type: string, budget: Budget): KeyObject {
  budget.spend(stepsPerKey);
  if (type === 'ecdsa') return generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey;
  if (type === 'ed25519') return generateKeyPairSync('ed25519').privateKey;
  if (type === 'rsa' || type === '') return newRsaKey(4096, budget);
  return refuse('argument 1 must be "rsa", "ecdsa" or "ed25519"');
}

function newRsaKey(modulusLength: 2048 | 4096, budget: Budget): KeyObject {
  budget.spend(stepsPerRsaKey[modulusLength]);
  return generateKeyPairSync('rsa', { modulusLength }).privateKey;
}

/** sprig writes each kind of key in its oldest format. */
function keyText(own: KeyObject): string {
  if (own.asymmetricKeyType !== 'rsa' && own.asymmetricKeyType !== 'ec') return pkcs8Of(own);
  const type = own.asymmetricKeyType === 'rsa' ? 'pkcs1' : 'sec1';
  return own.export({ type, format: 'pem' }).toString();
}
