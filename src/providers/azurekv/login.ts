// Logs in to Entra as an application: with its secret, its certificate, or a ServiceAccount's token.
import { hash, randomUUID, X509Certificate, type KeyObject } from 'node:crypto';
import { OAuthToken, trade, type BearerLogin } from '../bearer.ts';
import type { Token } from '../credentials.ts';
import type { ProviderContext } from '../define-provider.ts';
import { invalidBackend } from '../faults.ts';
import { rsaKeyIn, signedJwt } from '../jwt.ts';
import { Server } from '../server.ts';
import { authorityOf, scopeOf, usualAudience } from './clouds.ts';
import type { AzureSpec } from './schema.ts';

const annotationOf = (id: string): string => `azure.workload.identity/${id}`;

interface Proof {
  id: unknown;
  fix: string;
  /** The fields of the login that say who makes it. */
  make(login: { client: string; url: string }): Promise<Record<string, string>>;
}

export const loginOf = (spec: AzureSpec, ctx: ProviderContext): Promise<BearerLogin> =>
  loginFor(scopeOf(spec), spec, ctx);

/** The scope says which service takes the token, so no tenant may choose it. */
export async function loginFor(
  scope: string,
  spec: Omit<AzureSpec, 'vaultUrl'>,
  ctx: ProviderContext,
): Promise<BearerLogin> {
  const { authSecretRef: refs = {}, serviceAccountRef: ref } = spec;
  const account = spec.authType === 'WorkloadIdentity' && ref && (await ctx.serviceAccount(ref));
  const annotations = account ? account.annotations : {};
  const client = oneOf(
    'client id',
    `authSecretRef.clientId or the annotation ${annotationOf('client-id')}`,
    [refs.clientId && (await ctx.secret(refs.clientId)), annotations[annotationOf('client-id')]],
  );
  const tenant = oneOf('tenant', `tenantId or the annotation ${annotationOf('tenant-id')}`, [
    refs.tenantId ? await ctx.secret(refs.tenantId) : spec.tenantId,
    annotations[annotationOf('tenant-id')],
  ]);
  const proof = account
    ? federated(account.token([...new Set([usualAudience, ...(ref.audiences ?? [])])]))
    : await ownProof(refs, ctx);

  // The grant has been checked, if it needs one.
  const authority = Server.trusted(authorityOf(spec).url, ctx);
  const path = `${tenant}/oauth2/v2.0/token`;
  return {
    id: [authority.url, tenant, client, scope, proof.id],
    async logIn(signal) {
      const fields = await proof.make({ client, url: `${authority.url}/${path}` });
      const body = new URLSearchParams({
        grant_type: 'client_credentials',
        client_id: client,
        scope,
        ...fields,
      });
      const call = { action: 'log in to Entra', path, body, fix: proof.fix };
      return trade(authority, { ...call, answer: OAuthToken }, signal);
    },
  };
}

function oneOf(what: string, where: string, candidates: (string | undefined)[]): string {
  const [id, ...others] = new Set(candidates.filter(Boolean));
  if (!id) throw invalidBackend(`The backend has no ${what}. Set ${where}.`);
  if (others.length > 0)
    throw invalidBackend(`The ${what} is given twice, and differs. Set only ${where}.`);
  if (!/^\w[\w.-]*$/.test(id))
    throw invalidBackend(`The ${what} is not a valid id. Check ${where}.`);
  return id;
}

const asserting = (jwt: string): Record<string, string> => ({
  client_assertion_type: 'urn:ietf:params:oauth:client-assertion-type:jwt-bearer',
  client_assertion: jwt,
});

const federated = (token: Token): Proof => ({
  id: token.id,
  fix: "Check that the identity has a federated credential with this cluster's issuer and the ServiceAccount.",
  make: async () => asserting(await token.request()),
});

async function ownProof(
  { clientSecret, clientCertificate }: NonNullable<AzureSpec['authSecretRef']>,
  ctx: ProviderContext,
): Promise<Proof> {
  const ref = clientSecret ?? clientCertificate;
  if (!ref || (clientSecret && clientCertificate))
    throw invalidBackend('authSecretRef needs exactly one of: clientSecret, clientCertificate.');
  const text = await ctx.secret(ref);
  const fix = 'Check the tenant and the client id, and that the credential has not expired.';
  if (clientSecret) return { id: text, fix, make: () => Promise.resolve({ client_secret: text }) };
  return {
    id: text,
    fix,
    make: ({ client, url }) =>
      Promise.try(() => {
        const key = rsaKeyIn(text, 'clientCertificate');
        const nbf = Math.floor(ctx.clock.now() / 1000);
        const claims = {
          aud: url,
          iss: client,
          sub: client,
          jti: randomUUID(),
          nbf,
          exp: nbf + 600,
        };
        return asserting(signedJwt(key, { x5t: thumbprintIn(text, key) }, claims));
      }),
  };
}

/** Of the certificate that goes with the key, wherever it is in a chain. */
function thumbprintIn(pem: string, key: KeyObject): string {
  const blocks = pem.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
  const own = blocks
    .map((each) => new X509Certificate(each))
    .find((each) => each.checkPrivateKey(key));
  if (!own) throw invalidBackend('clientCertificate has no certificate for its private key.');
  return hash('sha1', own.raw, 'base64url');
}
