import type { RegistryEntry } from '../../hosts/cell/tables/registry-entry.ts';
import type { Registry } from '../../hosts/cell/tables/registry.ts';
import { RetryableError } from '../../shared/kit/errors.ts';
import type { Transport } from '../../shared/kube/transport.ts';
import { scopeOf, type Cell, type Scope } from '../../shared/runtime/cell.ts';
import { errorName } from '../../shared/util/errors.ts';

export interface Hub {
  scope: Scope;
  transport: Transport;
}

interface PeerParts {
  cell: Cell;
  registry: Registry;
  connect(cluster: RegistryEntry): Transport;
}

/** One batch's only way to other clusters: any may turn to a hub, and only a hub to the rest. */
export class Peers {
  readonly #parts: PeerParts;
  readonly #self: RegistryEntry;
  #all: Promise<Scope[]> | undefined;

  constructor(parts: PeerParts, self: RegistryEntry) {
    this.#parts = parts;
    this.#self = self;
  }

  async hub(name: string): Promise<Hub | undefined> {
    const { cell, registry } = this.#parts;
    const entry = name === this.#self.name ? this.#self : await told(registry.named(name));
    return entry?.hub
      ? { scope: scopeOf(cell, entry), transport: this.#parts.connect(entry) }
      : undefined;
  }

  /** For a controller that runs again on a hub's behalf. */
  asHub({ cluster }: Scope): Peers {
    return new Peers(this.#parts, cluster);
  }

  async hubs(): Promise<Scope[]> {
    return (await this.#scopes()).filter(({ cluster }) => cluster.hub);
  }

  /** By name, and with the hub itself. */
  async members(): Promise<Map<string, Scope>> {
    const scopes = this.#self.hub ? await this.#scopes() : [];
    return new Map(scopes.map((scope) => [scope.cluster.name, scope]));
  }

  #scopes(): Promise<Scope[]> {
    const { cell, registry } = this.#parts;
    return (this.#all ??= told(registry.all()).then((entries) =>
      entries.map((entry) => scopeOf(cell, entry)),
    ));
  }
}

function told<T>(reading: Promise<T>): Promise<T> {
  return reading.catch((error: unknown) => {
    throw new RetryableError(
      'RegistryUnavailable',
      `Cannot read the registry (${errorName(error)}).`,
    );
  });
}
