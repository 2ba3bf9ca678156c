import {
  AssumeRoleCommand,
  AssumeRoleWithWebIdentityCommand,
  GetCallerIdentityCommand,
  STSClient,
  type Credentials,
} from '@aws-sdk/client-sts';
import { awsClientOptions } from '../../shared/util/aws-client.ts';
import { digest } from '../../shared/util/digest.ts';
import type { Clock } from '../../shared/util/system.ts';
import type { Tenant } from '../backend.ts';
import { invalidBackend } from '../faults.ts';
import { Logins } from '../logins.ts';
import type { AwsProvider, AwsRole } from '../providers.ts';
import { accountOf } from './addresses.ts';
import { backendError } from './errors.ts';
import { clusterTag, namespaceTag, noNamespace } from './reader-session.ts';
import { clientOptions, Session } from './session.ts';

/** The most that AWS gives a role that another role assumes. */
const seconds = 3600;

/** Who AWS takes a backend's calls for, the namespace aside. */
export function identityOf({ credentials, roles = [] }: AwsProvider, { cluster }: Tenant): string {
  return digest(cluster.name, credentials ?? cluster.readerRoleArn, roles);
}

/** Logs in to AWS. The names of the sessions show in CloudTrail who read what. */
export class Sessions {
  /** The one client here that acts as the function. It assumes reader roles, and nothing else. */
  readonly #own = new STSClient(awsClientOptions);
  readonly #logins: Logins<Session>;

  constructor(clock: Clock) {
    this.#logins = new Logins(clock);
  }

  /** Its tags let IAM enforce the grants a second time. */
  reader(tenant: Tenant): Promise<Session> {
    const { cluster, namespace = noNamespace } = tenant;
    const tags = { [clusterTag]: cluster.name, [namespaceTag]: namespace };
    const role = { arn: cluster.readerRoleArn, tags };
    return this.#logins.get(digest(role), async () => ({
      value: await assume(this.#own, role, nameOf(tenant)),
      seconds,
    }));
  }

  /** The session at the end of a backend's own credentials and roles. */
  of(provider: AwsProvider, tenant: Tenant): Promise<Session> {
    const { credentials, roles = [], region } = provider;
    roles.forEach(refuseOurTags);
    // Own credentials are the same in every namespace that has them.
    const holder = credentials ? { ...tenant, namespace: undefined } : tenant;
    const name = nameOf(holder);
    return this.#logins.get(digest(identityOf(provider, tenant), holder.namespace), async () => {
      let session = await (credentials ? logIn(credentials, region, name) : this.reader(tenant));
      for (const role of roles) {
        session = await assume(new STSClient(clientOptions(region, session.keys)), role, name);
      }
      return { value: session, seconds };
    });
  }
}

function nameOf({ cluster, namespace = noNamespace }: Tenant): string {
  return `${cluster.name}.${namespace}`.slice(0, 64);
}

function refuseOurTags({ tags = {} }: AwsRole): void {
  const ours = Object.keys(tags).find((tag) => /^outrigger-/i.test(tag));
  if (ours) throw invalidBackend(`The session tag ${ours} is reserved. Give it another name.`);
}

async function logIn(
  credentials: NonNullable<AwsProvider['credentials']>,
  region: string,
  name: string,
): Promise<Session> {
  if ('keys' in credentials) {
    const sts = new STSClient(clientOptions(region, credentials.keys));
    const { Account = '' } = await sts
      .send(new GetCallerIdentityCommand())
      .catch((error: unknown) => {
        throw backendError("log in with the backend's keys", error);
      });
    return new Session(Account, credentials.keys);
  }
  const command = new AssumeRoleWithWebIdentityCommand({
    RoleArn: credentials.role,
    RoleSessionName: name,
    DurationSeconds: seconds,
    WebIdentityToken: await credentials.token.request(),
  });
  // This call is not signed.
  return sessionOf(credentials.role, new STSClient(clientOptions(region, undefined)).send(command));
}

function assume(sts: STSClient, role: AwsRole, name: string): Promise<Session> {
  const tags = Object.entries(role.tags ?? {}).map(([Key, Value]) => ({ Key, Value }));
  const command = new AssumeRoleCommand({
    RoleArn: role.arn,
    RoleSessionName: name,
    DurationSeconds: seconds,
    ExternalId: role.externalId,
    ...(tags.length > 0 && { Tags: tags, TransitiveTagKeys: role.transitiveTagKeys }),
  });
  return sessionOf(role.arn, sts.send(command));
}

async function sessionOf(
  role: string,
  answer: Promise<{ Credentials?: Credentials }>,
): Promise<Session> {
  const { Credentials } = await answer.catch((error: unknown) => {
    throw backendError(`assume the role ${role}`, error);
  });
  return new Session(accountOf(role), {
    accessKeyId: Credentials?.AccessKeyId ?? '',
    secretAccessKey: Credentials?.SecretAccessKey ?? '',
    sessionToken: Credentials?.SessionToken,
  });
}
