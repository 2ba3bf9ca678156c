// Makes a cluster ready for `outrigger run`, as the chart would.
import { SettingsMirror } from '../../hosts/mirror/settings.ts';
import { applyCrds, established } from '../../local/kubernetes/install.ts';
import { Namespace } from '../../shared/kube/built-in.ts';
import { KubeClient } from '../../shared/kube/client.ts';
import { discoverKind } from '../../shared/kube/discovery.ts';
import type { Transport } from '../../shared/kube/transport.ts';
import { getLease, processHostOf } from '../../shared/messages/lease.ts';
import type { BuiltApp } from '../build/build-app.ts';
import { InputError } from '../generate/errors.ts';

type LeaseRef = Record<'namespace' | 'name', string>;

export class RunCluster {
  readonly #transport: Transport;
  readonly #kube: KubeClient;
  readonly #lease: LeaseRef;
  readonly #signal: AbortSignal;

  constructor(transport: Transport, lease: LeaseRef, signal: AbortSignal) {
    this.#transport = transport;
    this.#kube = new KubeClient(transport, signal);
    this.#lease = lease;
    this.#signal = signal;
  }

  /** A command that was meant for a test cluster must not take a production one from its cell. */
  async refuseIfServed(context: string): Promise<void> {
    const lease = await getLease(this.#kube, this.#lease);
    if (!lease || processHostOf(lease) === 'standalone') return;
    throw new InputError(
      `A cell serves the cluster of the context ${context}, by the Lease ${this.#lease.namespace}/${this.#lease.name}. To serve it from here in the cell's place, give --take-over.`,
    );
  }

  /** The name that it has been served by, if any. */
  async knownName(): Promise<string | undefined> {
    const found = await new SettingsMirror(this.#kube, this.#lease).read();
    return (found?.standalone ?? found?.cell)?.name;
  }

  async ensureNamespace(): Promise<void> {
    const metadata = { name: this.#lease.namespace };
    // Somebody who may not look is likely to have been given a namespace.
    const isThere = await this.#kube.get(Namespace, metadata).then(Boolean, () => true);
    if (!isThere)
      await this.#kube.apply(Namespace, { apiVersion: 'v1', kind: 'Namespace', metadata }, manager);
  }

  async install(app: BuiltApp): Promise<void> {
    await applyCrds(this.#transport, app, this.#signal);
    await established(this.#transport, app, this.#signal);
    for (const object of app.installs) {
      const kind = await discoverKind(this.#kube, object);
      if (!kind)
        throw new InputError(`The app installs a ${object.kind}, which the cluster does not have.`);
      await this.#kube.apply(kind, object, manager);
    }
  }
}

const manager = { fieldManager: 'outrigger' };
