import type { Tags } from '../../../providers/backend.ts';
import { invalidBackend } from '../../../providers/faults.ts';
import type * as resolved from '../../../providers/providers.ts';
import type { Aws, Server, Vault, VaultAuth } from '../kinds/providers.ts';
import { roleArnPattern } from '../kinds/providers.ts';
import type { Credentials } from './credentials.ts';

const roleAnnotation = 'eks.amazonaws.com/role-arn';
const audienceAnnotation = 'eks.amazonaws.com/audience';

/** A backend's provider, with the credentials in place of the references to them. */
export async function providerOf(credentials: Credentials): Promise<resolved.Provider> {
  const { aws, vault, consul } = credentials.backend.spec.provider;
  if (aws) return { aws: await awsProvider(aws, credentials) };
  if (vault) return { vault: await vaultProvider(vault, credentials) };
  if (!consul) throw invalidBackend('The backend has no provider. Set aws, vault or consul.');
  const ref = consul.auth?.tokenSecretRef;
  const server = await serverAddress(consul, credentials);
  return { consul: { server, token: ref && (await credentials.text(ref)) } };
}

async function awsProvider(aws: Aws, credentials: Credentials): Promise<resolved.AwsProvider> {
  const { service, region, role, additionalRoles = [], transitiveTagKeys } = aws;
  const roles: resolved.AwsRole[] = additionalRoles.map((arn) => ({ arn }));
  if (role) {
    const tags = sessionTags(aws, credentials);
    roles.push({ arn: role, externalId: aws.externalID || undefined, tags, transitiveTagKeys });
  }
  return { service, region, roles, credentials: await awsCredentials(aws, credentials) };
}

async function awsCredentials(
  { auth: { jwt, secretRef } = {} }: Aws,
  credentials: Credentials,
): Promise<resolved.AwsProvider['credentials']> {
  if (jwt) {
    const { name, audiences = [] } = jwt.serviceAccountRef;
    const account = await credentials.account(jwt.serviceAccountRef);
    const { [roleAnnotation]: role = '', [audienceAnnotation]: audience = 'sts.amazonaws.com' } =
      account.annotations;
    if (roleArnPattern.test(role)) return { role, token: account.token([audience, ...audiences]) };
    throw invalidBackend(
      `ServiceAccount ${name} needs a role's ARN in the annotation ${roleAnnotation}.`,
    );
  }
  if (!secretRef) return undefined;
  const tokenRef = secretRef.sessionTokenSecretRef;
  const keys = {
    accessKeyId: await credentials.text(secretRef.accessKeyIDSecretRef),
    secretAccessKey: await credentials.text(secretRef.secretAccessKeySecretRef),
    sessionToken: tokenRef && (await credentials.text(tokenRef)),
  };
  return { keys };
}

/** The automatic ones have External Secrets Operator's names and values, for which policies exist. */
function sessionTags(aws: Aws, { backend, namespace = '-' }: Credentials): Tags {
  const given = {
    ...Object.fromEntries((aws.sessionTags ?? []).map(({ key, value }) => [key, value])),
    ...(aws.sessionTagsPolicy === 'Custom' && aws.customSessionTags),
  };
  const forged = Object.keys(given).find((tag) => /^eso(Namespace|Store(Name|Kind))$/i.test(tag));
  if (forged) throw invalidBackend(`Only sessionTagsPolicy may set the session tag ${forged}.`);
  if (aws.sessionTagsPolicy === 'None') return given;
  const esoStoreKind = backend.kind === 'ExternalBackend' ? 'SecretStore' : 'ClusterSecretStore';
  return { ...given, esoNamespace: namespace, esoStoreName: backend.metadata.name, esoStoreKind };
}

async function vaultProvider(
  vault: Vault,
  credentials: Credentials,
): Promise<resolved.VaultProvider> {
  const { auth, readYourWrites, forwardInconsistent } = vault;
  return {
    server: await serverAddress(vault, credentials),
    mount: vault.path,
    version: vault.version,
    namespace: vault.namespace || undefined,
    auth: auth && (await vaultAuth(auth, credentials)),
    authNamespace: auth?.namespace,
    whenBehind: forwardInconsistent ? 'forward' : readYourWrites ? 'fail' : undefined,
  };
}

async function vaultAuth(
  { tokenSecretRef, appRole, kubernetes }: VaultAuth,
  credentials: Credentials,
): Promise<resolved.VaultAuth> {
  if (tokenSecretRef) return { token: await credentials.text(tokenSecretRef) };
  if (appRole) {
    const { path: mount, roleId, roleRef, secretRef } = appRole;
    const id = roleId || (roleRef && (await credentials.text(roleRef)));
    return { mount, roleId: id ?? '', secretId: await credentials.text(secretRef) };
  }
  const { mountPath: mount = '', role = '', serviceAccountRef, secretRef } = kubernetes ?? {};
  if (serviceAccountRef) {
    const account = await credentials.account(serviceAccountRef);
    return { mount, role, jwt: account.token(serviceAccountRef.audiences ?? []) };
  }
  if (!secretRef) throw invalidBackend('The backend does not say how to log in to Vault.');
  const token = await credentials.text(secretRef);
  return { mount, role, jwt: { id: token, request: () => Promise.resolve(token) } };
}

async function serverAddress(
  { server: url, caBundle, caProvider, tls, headers }: Server,
  credentials: Credentials,
): Promise<resolved.ServerAddress> {
  const bundles = [
    caBundle && Buffer.from(caBundle, 'base64').toString(),
    caProvider && (await credentials.text(caProvider, caProvider.type)),
  ].filter(Boolean);
  if (bundles.some((bundle) => !bundle?.includes('-----BEGIN CERTIFICATE-----'))) {
    throw invalidBackend(
      'The certificates to trust are not in PEM. Check caBundle and caProvider.',
    );
  }
  const ca = bundles.join('\n') || undefined;
  const cert = tls && (await credentials.text(tls.certSecretRef));
  const key = tls && (await credentials.text(tls.keySecretRef));
  return { url, headers, tls: { ca, cert, key } };
}
