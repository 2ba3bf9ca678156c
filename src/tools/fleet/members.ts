// Finds the clusters that a command is aimed at: those of some cells, and those that run standalone.
import pLimit from 'p-limit';
import { KubeError } from '../../shared/kube/errors.ts';
import { UserError } from '../build/errors.ts';
import { kubeContexts, type KubeContext } from '../generate/api-server.ts';
import { InputError } from '../generate/errors.ts';
import type { UserCluster } from '../migrate/cluster.ts';
import { CellEntry } from './cell-entry.ts';
import { Cell, NoCellError } from './cell.ts';
import type { Entry } from './entry.ts';
import { readRegistry } from './registry.ts';
import { StandaloneEntry } from './standalone-entry.ts';

export interface MemberOptions {
  /** Each is a name, or `NAME@REGION`. */
  cell?: string[];
  standalone?: true;
  profile?: string;
  region?: string;
  context?: string;
}

export interface Unreached {
  /** A cluster, a cell or a context. */
  cluster: string;
  cause: string;
  /** It is a whole cell, whose clusters are not known. */
  isCell?: true;
}

export interface Members {
  cells: Cell[];
  entries: Entry[];
  unreached: Unreached[];
}

type Open = (context: KubeContext) => Promise<UserCluster>;

const contextsAtOnce = 25;

/** With no word of either, the only cell or, if there is none, whatever runs standalone. */
export async function findMembers(options: MemberOptions, open: Open): Promise<Members> {
  const { cell: named, standalone } = options;
  if (!named && !standalone) {
    return membersOfCell(options).catch(async (error: unknown) => {
      if (!(error instanceof NoCellError)) throw error;
      const members = await standaloneMembers(options, open).catch(() => undefined);
      if (!members?.entries.length) throw error;
      return distinctlyNamed(members);
    });
  }
  const cells = [...new Set(named)];
  const isAlone = cells.length === 1 && !standalone;
  const all = await Promise.all([
    ...cells.map((each) =>
      membersOfCell(options, each).catch((error: unknown) => {
        // One region's outage must not keep a hold from the others.
        if (isAlone || !(error instanceof UserError)) throw error;
        return {
          cells: [],
          entries: [],
          unreached: [{ cluster: each, cause: error.message, isCell: true as const }],
        };
      }),
    ),
    ...(standalone ? [standaloneMembers(options, open)] : []),
  ]);
  const members = {
    cells: all.flatMap(({ cells }) => cells),
    entries: all.flatMap(({ entries }) => entries),
    unreached: all.flatMap(({ unreached }) => unreached),
  };
  if (members.cells.length + members.entries.length > 0) return distinctlyNamed(members);
  const causes = members.unreached.map(({ cluster, cause }) => ` ${cluster}: ${cause}`);
  throw new InputError(
    `${named ? 'No cell answers.' : 'No context of the kubeconfig runs standalone. To take a cluster over from its cell, use outrigger run --take-over.'}${causes.join('')}`,
  );
}

async function membersOfCell({ profile, region }: MemberOptions, given?: string): Promise<Members> {
  const [name, itsRegion = region] = given?.split('@') ?? [];
  const cell = await Cell.find({ cell: name, profile, region: itsRegion, label: given });
  const { entries, invalid } = await readRegistry(cell);
  return {
    cells: [cell],
    entries: entries.map((each) => new CellEntry(cell, each)),
    unreached: invalid,
  };
}

async function standaloneMembers({ context: only }: MemberOptions, open: Open): Promise<Members> {
  const contexts = (await kubeContexts())
    .filter(({ name }) => name === (only ?? name))
    .sort((a, b) => Number(b.isCurrent) - Number(a.isCurrent));
  const unreached: Unreached[] = [];
  const found = await pLimit(contextsAtOnce).map(contexts, async (context) => {
    try {
      return await StandaloneEntry.allIn(context, (await open(context)).kube);
    } catch (error) {
      if (!(error instanceof UserError || error instanceof KubeError)) throw error;
      unreached.push({ cluster: context.name, cause: error.message });
      return [];
    }
  });
  const entries = [...Map.groupBy(found.flat(), ({ uid }) => uid).values()]
    .flatMap((same) => same.slice(0, 1))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  return { cells: [], entries, unreached };
}

function distinctlyNamed(members: Members): Members {
  const rename = (nameOf: (entry: Entry) => string): void => {
    const groups = [...Map.groupBy(members.entries, ({ name }) => name).values()];
    for (const entry of groups.filter(({ length }) => length > 1).flat())
      entry.name = nameOf(entry);
  };
  rename(({ group, ownName }) => `${group}/${ownName}`);
  rename(
    ({ group, context, lease }) => `${context?.name ?? group}/${lease.namespace}/${lease.name}`,
  );
  return members;
}
