import { digest } from '../../shared/util/digest.ts';

export const longestCellName = 20;
const longestRegion = 15;
const longestRoleName = 64;

export const defaultCellName = (...identity: string[]): string =>
  `outrigger-${digest(identity).slice(0, 8)}`;

export function isCellName(name: string): boolean {
  return name.length <= longestCellName && /^[a-z0-9]([a-z0-9-]*[a-z0-9])?$/.test(name);
}

/** The nearest name that both Kubernetes and npm take, if there is one. */
export function asLabel(text: string): string | undefined {
  const words = text.toLowerCase().match(/[a-z0-9]+(-+[a-z0-9]+)*/g);
  return words?.join('-').slice(0, 63).replace(/-+$/, '');
}

export type ClusterRole = 'watcher' | 'worker' | 'reader' | 'access';

export interface QueueNames {
  queue: string;
  deadLetters: string;
}

/**
 * The names of a cell's queues and roles. They follow from the cell's, so that another account can
 * know them, and a policy can cover any number of clusters with `*`. No cell's or cluster's name has
 * an underscore, so such a pattern never covers another cell's.
 */
export class CellNames {
  readonly cell: string;
  /** Roles are global, and a cell of the same name may stand in another region. */
  readonly #roles: string;

  constructor(cell: string, region: string) {
    this.cell = cell;
    this.#roles = `${cell}_${region}`;
  }

  get notify(): QueueNames {
    return { queue: `${this.cell}_notify`, deadLetters: `${this.cell}_notify_dead-letters` };
  }

  get spokeBus(): string {
    return `${this.cell}_spokes`;
  }

  get reconcileRole(): string {
    return `${this.#roles}_reconcile`;
  }

  queues(cluster: string): QueueNames {
    const ending = `${this.#fitted(cluster)}.fifo`;
    return {
      queue: `${this.cell}_cluster_${ending}`,
      deadLetters: `${this.cell}_dead-letters_${ending}`,
    };
  }

  role(job: ClusterRole, cluster: string): string {
    return `${this.#roles}_${job}_${this.#fitted(cluster)}`;
  }

  /** What forwards the events of a spoke in that region. */
  spokeRole(region: string): string {
    return `${this.#roles}_spoke_${region}`;
  }

  #fitted(cluster: string): string {
    const room = longestRoleName - this.cell.length - longestRegion - '__watcher_'.length;
    if (cluster.length <= room) return cluster;
    const ending = `_${digest(cluster).slice(0, 8)}`;
    return cluster.slice(0, room - ending.length) + ending;
  }
}

export const defaultName = 'outrigger';
export const defaultNamespace = 'outrigger-system';

/** The names that the chart gives, for whoever has to know them beforehand. */
export interface Installation {
  /** Names the Lease, and starts the name of every role. */
  name: string;
  namespace: string;
  /** Whom the API server takes each part for. */
  subjects: Record<
    'watcher' | 'controller' | 'functions',
    { kind: string; name: string; namespace?: string }
  >;
}

/** The watcher and the controller are Pods. The functions come from outside, so the cluster knows them as a user. */
export function installationOf(name = defaultName, namespace = defaultNamespace): Installation {
  return {
    name,
    namespace,
    subjects: {
      watcher: { kind: 'ServiceAccount', name: `${name}-watcher`, namespace },
      controller: { kind: 'ServiceAccount', name: `${name}-controller`, namespace },
      functions: { kind: 'User', name: `${name}-functions` },
    },
  };
}
