import { errorName } from './errors.ts';
import { httpAgent, httpsAgent } from './http.ts';

export const requestTimeoutMs = 4_000;

/**
 * Options for every AWS client. The SDK has no timeouts of its own, and sharing the agents lets the
 * clients of many tenants share connections.
 */
export const awsClientOptions = {
  requestHandler: {
    connectionTimeout: 2_000,
    requestTimeout: requestTimeoutMs,
    throwOnRequestTimeout: true,
    httpAgent,
    httpsAgent,
  },
};

export interface AwsKeys {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

export interface Caller {
  region: string;
  credentials: AwsKeys;
}

/** From an answer of STS. */
export function sessionKeys({
  Credentials,
}: {
  Credentials?: Partial<Record<StsField, string>>;
}): AwsKeys {
  const { AccessKeyId = '', SecretAccessKey = '', SessionToken } = Credentials ?? {};
  return { accessKeyId: AccessKeyId, secretAccessKey: SecretAccessKey, sessionToken: SessionToken };
}
type StsField = 'AccessKeyId' | 'SecretAccessKey' | 'SessionToken';

/** Secrets Manager and SSM pass a refusal by KMS on under the name of their own. Only its words differ. */
export function isKmsRefusal(error: unknown): boolean {
  const name = errorName(error);
  if (name !== 'AccessDeniedException') return ['DecryptionFailure', 'InvalidKeyId'].includes(name);
  return /Access to KMS|perform: kms:|Service: (AWS)?KMS/i.test(String(error));
}
