import { SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { SSMClient } from '@aws-sdk/client-ssm';
import { AssumeRoleCommand, STSClient } from '@aws-sdk/client-sts';
import { LRUCache } from 'lru-cache';
import { awsClientOptions } from '../../shared/host/aws.ts';
import type { Clock } from '../../shared/host/host.ts';
import type { Tenant } from '../backend.ts';
import type { Home } from './addresses.ts';
import { backendError } from './errors.ts';

/** A tenant's clients in one region. */
export interface Session {
  secretsManager(): SecretsManagerClient;
  parameterStore(): SSMClient;
}

/** One tenant's way to AWS through one backend. */
export interface Access {
  tenant: Tenant;
  home: Home;
  session(region: string): Promise<Session>;
}

type OpenSession = (tenant: Tenant, region: string) => Promise<Session>;

const sessionSeconds = 3600;
const renewalMarginSeconds = 300;
/** No namespace can be named so, so no grant on `${namespace}` opens to it. */
const noNamespace = '-';

/**
 * Sessions of the cluster's reader role. Their tags let IAM enforce the grants a second time, and
 * their names show in CloudTrail who read what.
 */
export function readerSessions(clock: Clock): OpenSession {
  const sts = new STSClient(awsClientOptions);

  async function assume(
    { cluster, namespace = noNamespace }: Tenant,
    region: string,
  ): Promise<Session> {
    const command = new AssumeRoleCommand({
      RoleArn: cluster.readerRoleArn,
      RoleSessionName: `${cluster.name}.${namespace}`.slice(0, 64),
      DurationSeconds: sessionSeconds,
      Tags: [
        { Key: 'outrigger-cluster', Value: cluster.name },
        { Key: 'outrigger-namespace', Value: namespace },
      ],
    });
    const { Credentials } = await sts.send(command).catch((error: unknown) => {
      throw backendError(`assume the role ${cluster.readerRoleArn}`, error);
    });
    const credentials = {
      accessKeyId: Credentials?.AccessKeyId ?? '',
      secretAccessKey: Credentials?.SecretAccessKey ?? '',
      sessionToken: Credentials?.SessionToken,
    };
    const options = { ...awsClientOptions, region, credentials };
    let secretsManager: SecretsManagerClient | undefined;
    let parameterStore: SSMClient | undefined;
    return {
      secretsManager: () => (secretsManager ??= new SecretsManagerClient(options)),
      parameterStore: () => (parameterStore ??= new SSMClient(options)),
    };
  }

  const sessions = new LRUCache<string, Session, [Tenant, string]>({
    max: 500,
    ttl: (sessionSeconds - renewalMarginSeconds) * 1000,
    // By default the cache's time rests on timers, which stand still while a function is frozen.
    ttlResolution: 0,
    perf: clock,
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context }) => assume(...context),
  });

  return (tenant, region) => {
    const key = [tenant.cluster.readerRoleArn, tenant.cluster.name, tenant.namespace, region];
    return sessions.forceFetch(JSON.stringify(key), { context: [tenant, region] });
  };
}
