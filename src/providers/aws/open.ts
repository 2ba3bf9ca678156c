import type { AwsKeys } from '../../shared/util/aws-client.ts';
import type { ProviderContext } from '../define-provider.ts';
import { invalidBackend } from '../faults.ts';
import type { Store, Tags } from '../store.ts';
import type { Access } from './access.ts';
import { accountOf } from './addresses.ts';
import { keyGuard, unguarded } from './grants.ts';
import { roleArnPattern, type AwsSpec } from './schema.ts';
import { secretsManager } from './secrets-manager.ts';
import { identityOf, Sessions, type AwsLogin } from './sessions.ts';

const roleAnnotation = 'eks.amazonaws.com/role-arn';
const audienceAnnotation = 'eks.amazonaws.com/audience';

/** `readerKeys` stand in for the reader role, where there is none. */
export async function openAws(
  spec: AwsSpec,
  ctx: ProviderContext,
  readerKeys?: () => Promise<AwsKeys>,
): Promise<Store> {
  const roles = rolesOf(spec, ctx);
  const credentials =
    (await credentialsOf(spec, ctx)) ?? (readerKeys && { keys: await readerKeys() });
  const access = await accessOf({ region: spec.region, roles, credentials }, spec.prefix, ctx);
  if (spec.service === 'SecretsManager') return secretsManager(access, ctx.clock);
  // Its client is the largest of all, and many fleets have no use for it.
  const { parameterStore } = await import('./parameter-store.ts');
  return parameterStore(access, ctx.clock);
}

async function accessOf(
  login: AwsLogin,
  prefix: string | undefined,
  ctx: ProviderContext,
): Promise<Access> {
  const { credentials, roles, region } = login;
  const sessions = ctx.shared(Sessions);
  const identity = identityOf(login, ctx);
  if (!credentials && roles.length === 0) {
    const home = { account: accountOf(ctx.cluster.readerRoleArn), region };
    return { identity, prefix, home, guard: keyGuard(ctx), session: () => sessions.reader(ctx) };
  }
  // At once: a namespace that a role does not trust must not get what another has read.
  const session = await sessions.of(login, ctx);
  const home = { account: session.account, region };
  return { identity, prefix, home, guard: unguarded, session: () => Promise.resolve(session) };
}

function rolesOf(spec: AwsSpec, ctx: ProviderContext): AwsLogin['roles'] {
  const { role, additionalRoles = [], externalID, transitiveTagKeys } = spec;
  const first = additionalRoles.map((arn) => ({ arn }));
  if (!role) return first;
  const tags = sessionTags(spec, ctx);
  return [...first, { arn: role, externalId: externalID || undefined, tags, transitiveTagKeys }];
}

async function credentialsOf(
  { auth: { jwt, secretRef } = {} }: AwsSpec,
  ctx: ProviderContext,
): Promise<AwsLogin['credentials']> {
  if (jwt) {
    const { name, audiences = [] } = jwt.serviceAccountRef;
    const account = await ctx.serviceAccount(jwt.serviceAccountRef);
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
    accessKeyId: await ctx.secret(secretRef.accessKeyIDSecretRef),
    secretAccessKey: await ctx.secret(secretRef.secretAccessKeySecretRef),
    sessionToken: tokenRef && (await ctx.secret(tokenRef)),
  };
  return { keys };
}

/** The automatic ones have External Secrets Operator's names and values, for which policies exist. */
function sessionTags(aws: AwsSpec, { object: backend, namespace = '-' }: ProviderContext): Tags {
  const given = {
    ...Object.fromEntries((aws.sessionTags ?? []).map(({ key, value }) => [key, value])),
    ...(aws.sessionTagsPolicy === 'Custom' && aws.customSessionTags),
  };
  const forged = Object.keys(given).find((tag) => /^eso(Namespace|Store(Name|Kind))$/i.test(tag));
  if (forged) throw invalidBackend(`Only sessionTagsPolicy may set the session tag ${forged}.`);
  if (aws.sessionTagsPolicy === 'None') return given;
  const esoStoreKind = backend.kind === 'ExternalBackend' ? 'SecretStore' : 'ClusterSecretStore';
  return { ...given, esoNamespace: namespace, esoStoreName: backend.name, esoStoreKind };
}
