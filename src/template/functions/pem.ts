import {
  createPrivateKey,
  createPublicKey,
  privateDecrypt,
  type JsonWebKey,
  type JsonWebKeyInput,
  type KeyObject,
} from 'node:crypto';
import { fromBuffer, toBuffer } from '../bytes.ts';
import { certificatesOf, chainOf, type Certificate } from '../crypto/certificates.ts';
import { blocksOf, pemOf, pkcs8Of, privateKeyOf, stepsPerKey, stepsToUse } from '../crypto/pem.ts';
import { readPkcs12, writePkcs12, type Store } from '../crypto/pkcs12.ts';
import { attempt, refuse } from '../errors.ts';
import type { Run, TemplateFunction } from '../values.ts';
import { define, refined, text, type Functions, type Parameter } from './define.ts';

const certificates = refined(text, certificatesOf);
const privateKey = refined(text, privateKeyOf);

const pkcs12keyPass = define([text, text], ([password, file], { budget }) =>
  pkcs8Of(readPkcs12(file, password, budget).key ?? refuse('the file holds no key')),
);
const pkcs12certPass = define([text, text], ([password, file], { budget }) => {
  const all = readPkcs12(file, password, budget).certificates;
  if (all.length === 0) refuse('the file holds no certificate');
  return pemsOf(chainOf(all) ?? all);
});
const pemToPkcs12Pass = packing(1);
const fullPemToPkcs12Pass = packing(Infinity);
const pemTruststoreToPKCS12Pass = define([certificates, text], ([all, password], run) =>
  packed({ certificates: all }, password, run),
);

export const functions: Functions = {
  ...{ pkcs12keyPass, pkcs12certPass },
  pkcs12key: define([text], (args, run) => pkcs12keyPass(['', ...args], run)),
  pkcs12cert: define([text], (args, run) => pkcs12certPass(['', ...args], run)),
  ...{ pemToPkcs12Pass, fullPemToPkcs12Pass, pemTruststoreToPKCS12Pass },
  pemToPkcs12: define([text, text], (args, run) => pemToPkcs12Pass([...args, ''], run)),
  fullPemToPkcs12: define([text, text], (args, run) => fullPemToPkcs12Pass([...args, ''], run)),
  pemTruststoreToPKCS12: define([text], (args, run) =>
    pemTruststoreToPKCS12Pass([...args, ''], run),
  ),
  filterPEM: define([text, text], ([wanted, pem], { budget }) => {
    const blocks = blocksOf(pem, budget);
    if (blocks.length === 0 && pem !== '') refuse('the string holds no PEM');
    const type = wanted.toUpperCase();
    const kept = blocks.filter((block) => block.type.toUpperCase() === type);
    return kept.map(pemOf).join('');
  }),
  filterCertChain: define([text, certificates], ([part, all]) => {
    const chain = chainOf(all) ?? refuse('the certificates do not form one chain');
    const partOf = (one: Certificate, index: number): string =>
      one.isRoot ? 'root' : index === 0 ? 'leaf' : 'intermediate';
    if (!['leaf', 'intermediate', 'root'].includes(part)) {
      refuse('argument 1 must be "leaf", "intermediate" or "root"');
    }
    return pemsOf(chain.filter((one, index) => partOf(one, index) === part));
  }),
  certSANs: define([certificates], ([[first]]) => first.names),
  jwkPublicKeyPem: define([jwk(createPublicKey)], ([key]) =>
    key.export({ type: 'spki', format: 'pem' }).toString(),
  ),
  jwkPrivateKeyPem: define([jwk(createPrivateKey)], ([key]) => pkcs8Of(key)),
  rsaDecrypt: define([text, text, text, text], ([scheme, hash, data, pem], { budget }) => {
    if (scheme === 'None') return data;
    if (scheme !== 'RSA-OAEP') refuse('argument 1 must be "RSA-OAEP" or "None"');
    const key = privateKeyOf(pem, budget);
    budget.spend(stepsToUse(key));
    const oaepHash = ['SHA1', 'SHA512'].includes(hash) ? hash : 'SHA256';
    return attempt('the data was not encrypted for this key with this hash', () =>
      fromBuffer(privateDecrypt({ key, oaepHash }, toBuffer(data))),
    );
  }),
};

function pemsOf(all: Certificate[]): string {
  return all.map(({ pem }) => pem).join('');
}

function packing(most: number): TemplateFunction {
  return define([certificates, privateKey, text], ([all, key, password], run) =>
    packed({ key, certificates: all.slice(0, most) }, password, run),
  );
}

function packed(store: Store, password: string, run: Run): string {
  const key = store.key ? pkcs8Of(store.key) : '';
  const salts = run.salts(['pkcs12', password, key, pemsOf(store.certificates)]);
  return writePkcs12(store, password, run.budget, () => fromBuffer(salts())).toString('base64');
}

function jwk(create: (input: JsonWebKeyInput) => KeyObject): Parameter<KeyObject> {
  return refined(text, (json, budget) => {
    budget.spend(stepsPerKey + json.length);
    return attempt('the string is not such a key in JWK form', () =>
      create({ key: JSON.parse(json) as JsonWebKey, format: 'jwk' }),
    );
  });
}
