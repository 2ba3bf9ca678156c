import {
  DescribeSecretCommand,
  GetSecretValueCommand,
  type DescribeSecretResponse,
  SecretsManagerClient,
} from '@aws-sdk/client-secrets-manager';
import pLimit from 'p-limit';
import { missing, type SourceRef, type VersionQuery } from '../../shared/unstable.ts';
import { errorName } from '../../shared/util/errors.ts';
import type { Clock } from '../../shared/util/system.ts';
import { invalidKey } from '../faults.ts';
import {
  probeName,
  type Listed,
  type Search,
  type Store,
  type Stored,
  type Tags,
} from '../store.ts';
import {
  currentStage,
  locationOf,
  pendingStage,
  previousStage,
  searchLocation,
  secretAddress,
  secretPrefix,
  secretVersion,
  type Address,
  type Home,
} from './addresses.ts';
import { backendError, noVersion, probe } from './errors.ts';
import { tagsOf } from './pages.ts';
import { listSecrets, newestVersionBy, searchSecrets } from './secret-listing.ts';
import type { Access } from './sessions.ts';

const service = 'SecretsManager';

/** It has no folders: a secret's own name may end in a slash. */
export class SecretsManager implements Store {
  readonly title: string;
  readonly identity: string;
  readonly prefix: string | undefined;
  readonly #access: Access;
  readonly #clock: Clock;

  constructor(access: Access, clock: Clock) {
    this.title = `${service} in ${access.home.region}`;
    this.identity = access.identity;
    this.prefix = access.prefix;
    this.#access = access;
    this.#clock = clock;
  }

  locate(ref: SourceRef): string {
    return locationOf(this.#authorized(ref));
  }

  locateSearch({ path }: Search): string {
    const prefix = { service, ...this.#access.home, name: secretPrefix(path) } as const;
    this.#access.guard.prefix(prefix);
    return searchLocation(prefix);
  }

  async reach(signal: AbortSignal): Promise<void> {
    const { guard, home } = this.#access;
    guard.service(service, home.region);
    await probe(this.title, describe(await this.#client(home), probeName, signal));
  }

  async tags(ref: SourceRef, signal: AbortSignal): Promise<Tags | undefined> {
    const address = this.#authorized(ref);
    try {
      const secret = await describe(await this.#client(address), ref.key, signal);
      if (secret) confirmName(ref, address, secret.Name);
      return secret && tagsOf(secret.Tags);
    } catch (error) {
      throw backendError(`read the tags of ${address.name} from ${service}`, error);
    }
  }

  async *list(search: Search, signal: AbortSignal): AsyncIterable<Listed | null> {
    try {
      const client = await this.#client(this.#access.home);
      yield* searchSecrets({ client, clock: this.#clock, signal }, search);
    } catch (error) {
      throw backendError(`list ${JSON.stringify(search.path)} in ${service}`, error);
    }
  }

  read(ref: SourceRef, signal: AbortSignal): Promise<Stored | undefined> {
    return this.readOld(ref, undefined, signal);
  }

  /** Only a trail tells that a secret came or went, and two stages move with no event. */
  announces({ version = currentStage }: SourceRef, from: string, to: string): boolean {
    const isSameSecret = from.split('#')[0] === to.split('#')[0];
    return isSameSecret && ![previousStage, pendingStage].includes(version);
  }

  trackOf({ version = currentStage }: SourceRef): string {
    return version === currentStage ? '' : version;
  }

  async readOld(
    ref: SourceRef,
    id: string | undefined,
    abortSignal: AbortSignal,
  ): Promise<Stored | undefined> {
    const address = this.#authorized(ref);
    try {
      const secret = await getValue(await this.#client(address), ref, abortSignal, id);
      if (secret) confirmName(ref, address, secret.name);
      return secret?.reading;
    } catch (error) {
      throw backendError(`read ${address.name} from ${service}`, error);
    }
  }

  async versionAt(ref: SourceRef, time: number, signal: AbortSignal): Promise<string | undefined> {
    const address = this.#authorized(ref);
    try {
      const client = await this.#client(address);
      const latest = await getValue(client, ref, signal);
      if (!latest) return undefined;
      confirmName(ref, address, latest.name);
      if (latest.createdAt <= time) return latest.reading.version;
      if (this.trackOf(ref) !== '') return undefined;
      const previous = await getValue(client, { ...ref, version: previousStage }, signal);
      if (!previous) return undefined;
      const id =
        previous.createdAt <= time
          ? previous.id
          : await newestVersionBy(client, ref.key, time, signal);
      return id && secretVersion(latest.arn, currentStage, id);
    } catch (error) {
      throw backendError(`read the history of ${address.name} from ${service}`, error);
    }
  }

  versions(queries: readonly VersionQuery[], signal: AbortSignal): Promise<string | undefined>[] {
    const asked = queries.map((query) => ({ ...query, address: this.#authorized(query.ref) }));
    // A listing shows one account and region, and knows nothing of a deleted secret's ARN.
    const names = asked.flatMap(({ ref, address }) => (ref.key === address.name ? ref.key : []));
    // Whatever keeps the listing from answering, the secrets can still be described.
    const listing = this.#client(this.#access.home)
      .then((client) => listSecrets(client, names, signal))
      .catch(() => undefined);
    const limit = pLimit(10);
    return asked.map(async ({ ref, expected, address }) => {
      const entry = (await listing)?.get(ref.key);
      const version = entry && versionIn(entry.ARN, entry.SecretVersionsToStages, ref);
      if (version !== undefined && version === expected) return version;
      return limit(async () => currentVersion(await this.#client(address), ref, signal)).catch(
        (error: unknown) => noVersion(address, error),
      );
    });
  }

  #authorized({ key }: SourceRef): Address {
    const address = secretAddress(key, this.#access.home);
    this.#access.guard.key(address);
    return address;
  }

  async #client({ region }: Home): Promise<SecretsManagerClient> {
    return (await this.#access.session()).client(SecretsManagerClient, region);
  }
}

/** The secret that answered must be the one that was authorized. */
function confirmName({ key }: SourceRef, address: Address, name: string | undefined): void {
  if (name === address.name) return;
  throw invalidKey(key, "a complete ARN, though it ends like one: use the secret's name");
}

/** A version is a staging label, or `uuid/` and a version's id. */
function selectorOf({ version = currentStage }: SourceRef): { stage: string; id?: string } {
  return { stage: version, id: /^uuid\/(.+)/.exec(version)?.[1] };
}

async function getValue(
  client: SecretsManagerClient,
  ref: SourceRef,
  abortSignal: AbortSignal,
  id = selectorOf(ref).id,
): Promise<
  { name?: string; arn: string; id: string; createdAt: number; reading: Stored } | undefined
> {
  const { stage } = selectorOf(ref);
  const selector = id === undefined ? { VersionStage: stage } : { VersionId: id };
  try {
    const command = new GetSecretValueCommand({ SecretId: ref.key, ...selector });
    const secret = await client.send(command, { abortSignal });
    const { ARN = '', VersionId = '', SecretString = '' } = secret;
    const bytes = secret.SecretBinary ?? Buffer.from(SecretString);
    const reading = { bytes, version: secretVersion(ARN, stage, VersionId) };
    return {
      name: secret.Name,
      arn: ARN,
      id: VersionId,
      createdAt: Number(secret.CreatedDate),
      reading,
    };
  } catch (error) {
    if (errorName(error) === 'ResourceNotFoundException') return undefined;
    // A secret that is scheduled for deletion answers so, but so do other faults.
    const unclear = errorName(error) === 'InvalidRequestException';
    if (unclear && !(await describe(client, ref.key, abortSignal))) return undefined;
    throw error;
  }
}

/** Returns nothing for a secret that does not exist or is scheduled for deletion. */
async function describe(
  client: SecretsManagerClient,
  SecretId: string,
  abortSignal: AbortSignal,
): Promise<DescribeSecretResponse | undefined> {
  try {
    const secret = await client.send(new DescribeSecretCommand({ SecretId }), { abortSignal });
    return secret.DeletedDate ? undefined : secret;
  } catch (error) {
    if (errorName(error) === 'ResourceNotFoundException') return undefined;
    throw error;
  }
}

async function currentVersion(
  client: SecretsManagerClient,
  ref: SourceRef,
  signal: AbortSignal,
): Promise<string> {
  const secret = await describe(client, ref.key, signal);
  if (!secret) return missing;
  const version = versionIn(secret.ARN, secret.VersionIdsToStages, ref);
  if (version !== undefined || selectorOf(ref).id === undefined) return version ?? missing;
  // A version with no stage is not described, yet can be read.
  return (await getValue(client, ref, signal))?.reading.version ?? missing;
}

function versionIn(
  arn: string | undefined,
  stagesById: Record<string, string[]> | undefined,
  ref: SourceRef,
): string | undefined {
  const { stage, id } = selectorOf(ref);
  const [found] =
    Object.entries(stagesById ?? {}).find(([candidate, stages]) =>
      id === undefined ? stages.includes(stage) : candidate === id,
    ) ?? [];
  return found && secretVersion(arn ?? '', stage, found);
}
