import {
  GetParameterCommand,
  GetParametersCommand,
  ListTagsForResourceCommand,
  SSMClient,
  type Parameter,
} from '@aws-sdk/client-ssm';
import DataLoader from 'dataloader';
import pLimit from 'p-limit';
import { missing, type SourceRef, type VersionQuery } from '../../shared/unstable.ts';
import { codedError, errorName } from '../../shared/util/errors.ts';
import type { Clock } from '../../shared/util/system.ts';
import { invalidRef } from '../faults.ts';
import {
  probeName,
  type Listed,
  type Search,
  type Store,
  type Stored,
  type Tags,
} from '../store.ts';
import {
  locationOf,
  parameterAddress,
  parameterFolder,
  parameterName,
  searchLocation,
  type Home,
  type ParameterAddress,
} from './addresses.ts';
import { backendError, isDenied, noVersion, probe } from './errors.ts';
import { tagsOf } from './pages.ts';
import { parametersIn } from './parameter-listing.ts';
import type { Access } from './sessions.ts';

const service = 'ParameterStore';
const maxNamesPerCall = 10;
const gatheringMs = 5;

type Get = (address: ParameterAddress) => Promise<Parameter | undefined>;

export class ParameterStore implements Store {
  readonly title: string;
  readonly folders = 'values';
  readonly identity: string;
  readonly prefix: string | undefined;
  readonly #access: Access;
  readonly #clock: Clock;
  readonly #readers = new WeakMap<AbortSignal, Get>();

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
    const prefix = { service, ...this.#access.home, name: parameterFolder(path) } as const;
    this.#access.guard.prefix(prefix);
    return searchLocation(prefix);
  }

  async reach(signal: AbortSignal): Promise<void> {
    this.#access.guard.service(service, this.#access.home.region);
    await probe(this.title, this.#getMany([`/${probeName}`], false, signal));
  }

  async read(ref: SourceRef, signal: AbortSignal): Promise<Stored | undefined> {
    const address = this.#authorized(ref);
    const get = this.#readers.get(signal) ?? this.#gathering(true, signal);
    this.#readers.set(signal, get);
    const parameter = await get(address).catch((error: unknown) => {
      throw backendError(`read ${address.name} from ${service}`, error);
    });
    if (!parameter) return undefined;
    const bytes = Buffer.from(parameter.Value ?? '');
    return { bytes, version: versionOf(parameter), ...secureMark(parameter) };
  }

  /** AWS's public parameters change outside the account. */
  announces(ref: SourceRef): boolean {
    return !this.#authorized(ref).name.startsWith('/aws/');
  }

  readOld(ref: SourceRef, version: string, signal: AbortSignal): Promise<Stored | undefined> {
    return this.read({ key: this.#authorized(ref).id, version }, signal);
  }

  /** Goes back by number, which needs no right beyond that to read. */
  async versionAt(ref: SourceRef, time: number, signal: AbortSignal): Promise<string | undefined> {
    const address = this.#authorized(ref);
    try {
      let parameter = await this.#get(address, false, signal);
      while (parameter && Number(parameter.LastModifiedDate) > time) {
        const earlier = (parameter.Version ?? 1) - 1;
        if (earlier === 0 || address.selector !== undefined) return undefined;
        parameter = await this.#get({ ...address, selector: String(earlier) }, false, signal);
      }
      return parameter && versionOf(parameter);
    } catch (error) {
      throw backendError(`read the history of ${address.name} from ${service}`, error);
    }
  }

  trackOf(ref: SourceRef): string {
    return this.#authorized(ref).selector ?? '';
  }

  versions(queries: readonly VersionQuery[], signal: AbortSignal): Promise<string | undefined>[] {
    const get = this.#gathering(false, signal);
    return queries
      .map(({ ref }) => this.#authorized(ref))
      .map((address) =>
        get(address).then(versionOf, (error: unknown) => noVersion(address, error)),
      );
  }

  async tags(ref: SourceRef, abortSignal: AbortSignal): Promise<Tags | undefined> {
    const address = this.#authorized(ref);
    if (address.id.startsWith('arn:')) throw invalidRef("A parameter's tags are read by its name.");
    try {
      const input = { ResourceType: 'Parameter', ResourceId: address.id } as const;
      const client = await this.#client(address);
      const answer = await client.send(new ListTagsForResourceCommand(input), { abortSignal });
      return tagsOf(answer.TagList);
    } catch (error) {
      if (errorName(error) === 'InvalidResourceId') return undefined;
      throw backendError(`read the tags of ${address.name} from ${service}`, error);
    }
  }

  async *list({ path, tags }: Search, signal: AbortSignal): AsyncIterable<Listed> {
    const { home, guard } = this.#access;
    const folder = parameterFolder(path);
    const isGranted = guard.coversAll({ service, ...home, name: folder });
    try {
      const lister = { client: await this.#client(home), clock: this.#clock, signal };
      for await (const parameter of parametersIn(lister, { folder, tags, isGranted })) {
        const { Name: name = '' } = parameter;
        const rest = parameterName(name).slice(folder.length);
        yield { name, key: name, rest, ...secureMark(parameter) };
      }
    } catch (error) {
      throw backendError(`list ${folder} in ${service}`, error);
    }
  }

  /** Asks for many names in one call, as an account's default quota is 40 calls a second. */
  #gathering(decrypt: boolean, signal: AbortSignal): Get {
    const limit = pLimit(2);
    const alone: Get = (address) => limit(() => this.#get(address, decrypt, signal));
    const together = async (batch: readonly ParameterAddress[]): Promise<ReturnType<Get>[]> => {
      if (batch.length === 1) return batch.map(alone);
      try {
        const names = [...new Set(batch.map(({ id }) => id))];
        const found = await limit(() => this.#getMany(names, decrypt, signal));
        // The call does not say why a name is invalid, and only "not found" may take a value away.
        return batch.map(
          async (each) => found.get(each.name) ?? (decrypt ? alone(each) : undefined),
        );
      } catch (error) {
        // One name that is denied fails the call, which does not say whose fault it was.
        if (isDenied(error)) return batch.map(alone);
        throw error;
      }
    };
    const loader = new DataLoader(together, {
      cache: false,
      maxBatchSize: maxNamesPerCall,
      batchScheduleFn: (dispatch) => void this.#clock.after(gatheringMs, dispatch),
    });
    // An answer to many names can be matched to them only if they are plain.
    return async (address) =>
      address.selector === undefined && !address.id.startsWith('arn:')
        ? loader.load(address)
        : alone(address);
  }

  /** A name that the answer does not account for is not confirmed to be missing. */
  async #getMany(
    Names: string[],
    WithDecryption: boolean,
    abortSignal: AbortSignal,
  ): Promise<Map<string, Parameter>> {
    const client = await this.#client(this.#access.home);
    const command = new GetParametersCommand({ Names, WithDecryption });
    const { Parameters = [], InvalidParameters = [] } = await client.send(command, { abortSignal });
    const found = new Map(Parameters.map((each) => [parameterName(each.Name ?? ''), each]));
    const told = new Set([...found.keys(), ...InvalidParameters.map(parameterName)]);
    if (Names.every((name) => told.has(parameterName(name)))) return found;
    throw codedError('IncompleteAnswer', 'Some names are neither found nor missing');
  }

  async #get(
    address: ParameterAddress,
    WithDecryption: boolean,
    abortSignal: AbortSignal,
  ): Promise<Parameter | undefined> {
    const Name = address.selector === undefined ? address.id : `${address.id}:${address.selector}`;
    const client = await this.#client(address);
    try {
      const command = new GetParameterCommand({ Name, WithDecryption });
      return (await client.send(command, { abortSignal })).Parameter;
    } catch (error) {
      if (['ParameterNotFound', 'ParameterVersionNotFound'].includes(errorName(error)))
        return undefined;
      throw error;
    }
  }

  #authorized({ key, version }: SourceRef): ParameterAddress {
    const address = parameterAddress(
      version === undefined ? key : `${key}:${version}`,
      this.#access.home,
    );
    this.#access.guard.key(address);
    return address;
  }

  async #client({ region }: Home): Promise<SSMClient> {
    return (await this.#access.session()).client(SSMClient, region);
  }
}

function secureMark({ Type }: Pick<Parameter, 'Type'>): Pick<Listed, 'isSecureString'> {
  return Type === 'SecureString' ? { isSecureString: true } : {};
}

/** Numbers start again at 1 when a parameter is re-created, so the date goes with them. */
function versionOf(parameter: Parameter | undefined): string {
  if (!parameter) return missing;
  return `${parameter.Version ?? 0}@${parameter.LastModifiedDate?.getTime() ?? 0}`;
}
