import {
  DescribeSecretCommand,
  GetSecretValueCommand,
  type DescribeSecretResponse,
  SecretsManagerClient,
} from '@aws-sdk/client-secrets-manager';
import pLimit from 'p-limit';
import { missing, type SourceRef } from '../../shared/unstable.ts';
import { errorName } from '../../shared/util/errors.ts';
import type { Clock } from '../../shared/util/system.ts';
import { invalidKey } from '../faults.ts';
import { probeName, shownVersion, type Store, type Stored } from '../store.ts';
import { storeBase, type Access } from './access.ts';
import {
  currentStage,
  locationOf,
  pendingStage,
  previousStage,
  secretAddress,
  secretPrefix,
  secretVersion,
  type Address,
  type Home,
} from './addresses.ts';
import { backendError, failedTo, missingIf, noVersion } from './errors.ts';
import type { ListNames } from './listing-relay.ts';
import { tagsOf } from './pages.ts';
import { listSecrets, newestVersionBy, searchSecrets, secretNames } from './secret-listing.ts';

const service = 'SecretsManager';

/** It has no folders: a secret's own name may end in a slash. */
export function secretsManager(access: Access, clock: Clock): Store {
  const read = (ref: SourceRef, signal: AbortSignal, id?: string): Promise<Stored | undefined> =>
    call('read', ref, async (client, address) => {
      const secret = await getValue(client, ref, signal, id);
      if (secret) confirmName(ref, address, secret.name);
      return secret?.reading;
    });

  return {
    ...storeBase(service, access, secretPrefix, async (signal) =>
      describe(await clientAt(access.home), probeName, signal),
    ),
    locate: (ref) => locationOf(authorized(ref)),
    isOutsideGrants: (name) => !access.guard.covers({ service, ...access.home, name }),
    read,
    readOld: (ref, id, signal) => read(ref, signal, id),
    trackOf,
    writer: async () => (await import('./secret-writer.ts')).secretWriter(access),

    isLater: (ref, version, than, signal) =>
      call('read the history of', ref, async (client) => {
        const [one, other] = await Promise.all(
          [version, than.version].map((each) => getValue(client, ref, signal, shownVersion(each))),
        );
        if (!one || other?.reading.version !== than.version) return false;
        // A version that was there when the reader took its own may be one that somebody has gone back from.
        return one.createdAt > Math.max(other.createdAt, than.since);
      }),

    tags: (ref, signal) =>
      call('read the tags of', ref, async (client, address) => {
        const secret = await describe(client, ref.key, signal);
        if (secret) confirmName(ref, address, secret.Name);
        return secret && tagsOf(secret.Tags);
      }),

    versionAt: (ref, time, signal) =>
      call('read the history of', ref, async (client, address) => {
        const latest = await getValue(client, ref, signal);
        if (!latest) return undefined;
        confirmName(ref, address, latest.name);
        if (latest.createdAt <= time) return latest.reading.version;
        if (trackOf(ref) !== '') return undefined;
        const previous = await getValue(client, { ...ref, version: previousStage }, signal);
        if (!previous) return undefined;
        const id =
          previous.createdAt <= time
            ? previous.id
            : await newestVersionBy(client, ref.key, time, signal);
        return id && secretVersion(latest.arn, currentStage, id);
      }),

    versionBefore: (ref, id, signal) =>
      call('read the history of', ref, async (client, address) => {
        const own = await getValue(client, ref, signal, id);
        if (!own) return undefined;
        confirmName(ref, address, own.name);
        if (!own.stages?.includes(currentStage))
          return newestVersionBy(client, ref.key, own.createdAt - 1, signal);
        const previous = await getValue(client, { ...ref, version: previousStage }, signal);
        // One that was made later is one that somebody has gone back from.
        return previous && previous.createdAt <= own.createdAt ? previous.id : undefined;
      }),

    async *list(search, signal) {
      try {
        yield* searchSecrets({ names: await namesAtHome(), clock, signal }, search);
      } catch (error) {
        throw backendError(`list ${JSON.stringify(search.path)} in ${service}`, error);
      }
    },

    /** Only a trail tells that a secret came or went, and two stages move with no event. */
    announces({ version = currentStage }, from, to) {
      const isSameSecret = from.split('#')[0] === to.split('#')[0];
      return isSameSecret && ![previousStage, pendingStage].includes(version);
    },

    versions(queries, signal) {
      const asked = queries.map((query) => ({ ...query, address: authorized(query.ref) }));
      // A listing shows one account and region, and knows nothing of a deleted secret's ARN.
      const names = asked.flatMap(({ ref, address }) => (ref.key === address.name ? ref.key : []));
      // Whatever keeps the listing from answering, the secrets can still be described.
      const listing = namesAtHome()
        .then((list) => listSecrets(list, names, signal))
        .catch(() => undefined);
      const limit = pLimit(10);
      return asked.map(async ({ ref, expected, address }) => {
        const entry = (await listing)?.get(ref.key);
        const version = entry && versionIn(entry.ARN, entry.SecretVersionsToStages, ref);
        if (version !== undefined && version === expected) return version;
        return limit(async () => currentVersion(await clientAt(address), ref, signal)).catch(
          (error: unknown) => noVersion(address, error),
        );
      });
    },
  };

  function authorized({ key }: SourceRef): Address {
    const address = secretAddress(key, access.home);
    access.guard.key(address);
    return address;
  }

  /** Authorizes the key, and says what could not be done to it. */
  async function call<T>(
    verb: string,
    ref: SourceRef,
    work: (client: SecretsManagerClient, address: Address) => Promise<T>,
  ): Promise<T> {
    const address = authorized(ref);
    return clientAt(address)
      .then((client) => work(client, address))
      .catch(failedTo(`${verb} ${address.name} from ${service}`));
  }

  async function namesAtHome(): Promise<ListNames> {
    return access.relayed ?? secretNames(await clientAt(access.home));
  }

  async function clientAt({ region }: Home): Promise<SecretsManagerClient> {
    return (await access.session()).client(SecretsManagerClient, region);
  }
}

const trackOf = ({ version = currentStage }: SourceRef): string =>
  version === currentStage ? '' : version;

/** The secret that answered must be the one that was authorized. */
function confirmName({ key }: SourceRef, address: Address, name: string | undefined): void {
  if (name === address.name) return;
  throw invalidKey(key, "a complete ARN, though it ends like one: use the secret's name");
}

/** A version is a staging label, or `uuid/` and a version's id. */
function selectorOf({ version = currentStage }: SourceRef): { stage: string; id?: string } {
  return { stage: version, id: /^uuid\/(.+)/.exec(version)?.[1] };
}

interface Value {
  name?: string;
  arn: string;
  id: string;
  createdAt: number;
  stages?: string[];
  reading: Stored;
}

async function getValue(
  client: SecretsManagerClient,
  ref: SourceRef,
  abortSignal: AbortSignal,
  id = selectorOf(ref).id,
): Promise<Value | undefined> {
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
      stages: secret.VersionStages,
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
  const secret = await client
    .send(new DescribeSecretCommand({ SecretId }), { abortSignal })
    .catch(missingIf('ResourceNotFoundException'));
  return secret?.DeletedDate ? undefined : secret;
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
