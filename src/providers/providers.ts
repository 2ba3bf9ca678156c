// How to reach each store, with the credentials themselves in place of references to them.
import type { Tags } from './backend.ts';

export type Provider = { aws: AwsProvider } | { vault: VaultProvider } | { consul: ConsulProvider };

/** A token that is made only when a login needs one. */
export interface Token {
  /** Differs whenever the token would stand for somebody else. */
  id: string;
  request(): Promise<string>;
}

export type AwsService = 'SecretsManager' | 'ParameterStore';

export interface AwsKeys {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

export interface AwsRole {
  arn: string;
  externalId?: string;
  tags?: Tags;
  transitiveTagKeys?: string[];
}

export interface AwsProvider {
  service: AwsService;
  region: string;
  /** Absent: the cluster's reader role. */
  credentials?: { keys: AwsKeys } | { role: string; token: Token };
  /** Each is assumed with the credentials of the one before. */
  roles?: AwsRole[];
}

export interface ServerAddress {
  url: string;
  /** In PEM. */
  tls?: { ca?: string; cert?: string; key?: string };
  headers?: Record<string, string>;
}

export type VaultAuth =
  | { token: string }
  | { mount: string; roleId: string; secretId: string }
  | { mount: string; role: string; jwt: Token };

export interface VaultProvider {
  server: ServerAddress;
  /** Absent: the first segment of each key. */
  mount?: string;
  version: 'v1' | 'v2';
  namespace?: string;
  /** Absent where a proxy in front of Vault logs in. */
  auth?: VaultAuth;
  authNamespace?: string;
  /** What a replica does that has not yet heard of our login. Absent: it is not told of it. */
  whenBehind?: 'fail' | 'forward';
}

export interface ConsulProvider {
  server: ServerAddress;
  token?: string;
}
