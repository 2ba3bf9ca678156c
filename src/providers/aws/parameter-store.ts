import {
  GetParameterCommand,
  GetParametersCommand,
  ListTagsForResourceCommand,
  SSMClient,
  type Parameter,
} from '@aws-sdk/client-ssm';
import DataLoader from 'dataloader';
import pLimit from 'p-limit';
import type { SourceRef } from '../../shared/unstable.ts';
import { codedError, errorName } from '../../shared/util/errors.ts';
import type { Clock } from '../../shared/util/system.ts';
import { invalidRef } from '../faults.ts';
import { numberBefore, probeName, type Listed, type Store, type Stored } from '../store.ts';
import { storeBase, type Access } from './access.ts';
import {
  locationOf,
  parameterAddress,
  parameterFolder,
  parameterName,
  parameterVersion as versionOf,
  type Home,
  type ParameterAddress,
} from './addresses.ts';
import { backendError, failedTo, isDenied, missingIf, noVersion } from './errors.ts';
import { tagsOf } from './pages.ts';
import { parameterNames, parametersIn } from './parameter-listing.ts';

const service = 'ParameterStore';
const maxNamesPerCall = 10;
const gatheringMs = 5;

type Get = (address: ParameterAddress) => Promise<Parameter | undefined>;

export function parameterStore(access: Access, clock: Clock): Store {
  const { home, guard } = access;
  const readers = new WeakMap<AbortSignal, Get>();

  return {
    ...storeBase(service, access, parameterFolder, (signal) =>
      getMany([`/${probeName}`], false, signal),
    ),
    folders: 'values',
    writer: async () => (await import('./parameter-writer.ts')).parameterWriter(access),
    locate: (ref) => locationOf(authorized(ref)),
    isOutsideGrants: (key) => !guard.covers({ service, ...home, name: parameterName(key) }),
    trackOf: (ref) => authorized(ref).selector ?? '',
    // AWS's public parameters change outside the account.
    announces: (ref) => !authorized(ref).name.startsWith('/aws/'),
    read,
    readOld: (ref, version, signal) => read({ key: authorized(ref).id, version }, signal),
    versionBefore: (_, version) => Promise.resolve(numberBefore(version)),

    /** Goes back by number, which needs no right beyond that to read. */
    async versionAt(ref, time, signal) {
      const address = authorized(ref);
      try {
        let parameter = await getOne(address, false, signal);
        while (parameter && Number(parameter.LastModifiedDate) > time) {
          const selector = numberBefore(String(parameter.Version));
          if (!selector || address.selector !== undefined) return undefined;
          parameter = await getOne({ ...address, selector }, false, signal);
        }
        return parameter && versionOf(parameter);
      } catch (error) {
        throw backendError(`read the history of ${address.name} from ${service}`, error);
      }
    },

    versions(queries, signal) {
      const get = gathering(false, signal);
      return queries
        .map(({ ref }) => authorized(ref))
        .map((address) =>
          get(address).then(versionOf, (error: unknown) => noVersion(address, error)),
        );
    },

    async tags(ref, abortSignal) {
      const address = authorized(ref);
      if (address.id.startsWith('arn:'))
        throw invalidRef("A parameter's tags are read by its name.");
      try {
        const input = { ResourceType: 'Parameter', ResourceId: address.id } as const;
        const client = await clientAt(address);
        const answer = await client.send(new ListTagsForResourceCommand(input), { abortSignal });
        return tagsOf(answer.TagList);
      } catch (error) {
        if (errorName(error) === 'InvalidResourceId') return undefined;
        throw backendError(`read the tags of ${address.name} from ${service}`, error);
      }
    },

    async *list({ path, tags }, signal) {
      const folder = parameterFolder(path);
      const isGranted = guard.coversAll({ service, ...home, name: folder });
      try {
        const client = await clientAt(home);
        const lister = { client, names: access.relayed ?? parameterNames(client), clock, signal };
        for await (const parameter of parametersIn(lister, { folder, tags, isGranted })) {
          const { Name: name = '' } = parameter;
          const rest = parameterName(name).slice(folder.length);
          yield { name, key: name, rest, ...secureMark(parameter) };
        }
      } catch (error) {
        throw backendError(`list ${folder} in ${service}`, error);
      }
    },
  };

  async function read(ref: SourceRef, signal: AbortSignal): Promise<Stored | undefined> {
    const address = authorized(ref);
    const get = readers.get(signal) ?? gathering(true, signal);
    readers.set(signal, get);
    const parameter = await get(address).catch(failedTo(`read ${address.name} from ${service}`));
    if (!parameter) return undefined;
    const bytes = Buffer.from(parameter.Value ?? '');
    return { bytes, version: versionOf(parameter), ...secureMark(parameter) };
  }

  /** Asks for many names in one call, as an account's default quota is 40 calls a second. */
  function gathering(decrypt: boolean, signal: AbortSignal): Get {
    const limit = pLimit(2);
    const alone: Get = (address) => limit(() => getOne(address, decrypt, signal));
    const together = async (batch: readonly ParameterAddress[]): Promise<ReturnType<Get>[]> => {
      if (batch.length === 1) return batch.map(alone);
      try {
        const names = [...new Set(batch.map(({ id }) => id))];
        const found = await limit(() => getMany(names, decrypt, signal));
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
      batchScheduleFn: (dispatch) => void clock.after(gatheringMs, dispatch),
    });
    // An answer to many names can be matched to them only if they are plain.
    return async (address) =>
      address.selector === undefined && !address.id.startsWith('arn:')
        ? loader.load(address)
        : alone(address);
  }

  /** A name that the answer does not account for is not confirmed to be missing. */
  async function getMany(
    Names: string[],
    WithDecryption: boolean,
    abortSignal: AbortSignal,
  ): Promise<Map<string, Parameter>> {
    const client = await clientAt(home);
    const command = new GetParametersCommand({ Names, WithDecryption });
    const { Parameters = [], InvalidParameters = [] } = await client.send(command, { abortSignal });
    const found = new Map(Parameters.map((each) => [parameterName(each.Name ?? ''), each]));
    const told = new Set([...found.keys(), ...InvalidParameters.map(parameterName)]);
    if (Names.every((name) => told.has(parameterName(name)))) return found;
    throw codedError('IncompleteAnswer', 'Some names are neither found nor missing');
  }

  async function getOne(
    address: ParameterAddress,
    WithDecryption: boolean,
    abortSignal: AbortSignal,
  ): Promise<Parameter | undefined> {
    const Name = address.selector === undefined ? address.id : `${address.id}:${address.selector}`;
    const client = await clientAt(address);
    const answer = await client
      .send(new GetParameterCommand({ Name, WithDecryption }), { abortSignal })
      .catch(missingIf('ParameterNotFound', 'ParameterVersionNotFound'));
    return answer?.Parameter;
  }

  function authorized({ key, version }: SourceRef): ParameterAddress {
    const address = parameterAddress(version === undefined ? key : `${key}:${version}`, home);
    guard.key(address);
    return address;
  }

  async function clientAt({ region }: Home): Promise<SSMClient> {
    return (await access.session()).client(SSMClient, region);
  }
}

function secureMark({ Type }: Pick<Parameter, 'Type'>): Pick<Listed, 'isSecureString'> {
  return Type === 'SecureString' ? { isSecureString: true } : {};
}
