import { awsClientOptions } from '../../shared/util/aws-client.ts';
import type { KeyGuard } from '../grants/check.ts';
import type { AwsKeys } from '../providers.ts';
import type { Home } from './addresses.ts';

/** One tenant's way to AWS through one backend. */
export interface Access {
  identity: string;
  home: Home;
  guard: KeyGuard;
  session(): Promise<Session>;
}

/** The clients of one set of keys. */
export class Session {
  readonly account: string;
  readonly keys: AwsKeys;
  readonly #clients: { region: string; client: object }[] = [];

  constructor(account: string, keys: AwsKeys) {
    this.account = account;
    this.keys = keys;
  }

  client<C extends object>(Client: new (options: object) => C, region: string): C {
    for (const made of this.#clients) {
      if (made.region === region && made.client instanceof Client) return made.client;
    }
    const client = new Client(clientOptions(region, this.keys));
    this.#clients.push({ region, client });
    return client;
  }
}

/** The SDK writes on the credentials that it is given, so it gets a copy. */
export function clientOptions(region: string, keys: AwsKeys | undefined): object {
  return { ...awsClientOptions, region, credentials: keys && { ...keys } };
}
