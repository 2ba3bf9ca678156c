// Makes a cluster ready for `outrigger run`, as the chart would.
import { SettingsMirror, type MirroredSettings } from '../../hosts/mirror/settings.ts';
import { applyCrds, established } from '../../local/kubernetes/install.ts';
import { Namespace } from '../../shared/kube/built-in.ts';
import { KubeClient } from '../../shared/kube/client.ts';
import { discoverKind } from '../../shared/kube/discovery.ts';
import { hasStatus } from '../../shared/kube/errors.ts';
import { Deployment } from '../../shared/kube/kinds/apps.ts';
import { fieldOf } from '../../shared/kube/objects.ts';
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

  /** A command that was meant for a test cluster must not take a production one from its host. */
  async refuseIfServed(context: string, takesOver: boolean): Promise<void> {
    const { namespace, name } = this.#lease;
    const chart = { namespace, name: `${name}-controller` };
    const [lease, live] = await Promise.all([
      getLease(this.#kube, this.#lease),
      this.#kube.get(Deployment, chart).catch(unlessForbidden),
    ]);
    const cluster = `the cluster of the context ${context}`;
    // Each would take the Lease whenever the other restarts.
    if (live && fieldOf(fieldOf(live, 'spec'), 'replicas') !== 0)
      throw new InputError(
        `A Pod serves ${cluster}. To serve it from here, give --take-over after: kubectl scale deployment ${chart.name} -n ${namespace} --replicas 0`,
      );
    const isFree = !live && (!lease || processHostOf(lease) === 'standalone');
    if (isFree || takesOver) return;
    throw new InputError(
      `${live ? 'A chart' : 'A cell'} is already serving ${cluster}, and holds the Lease ${namespace}/${name}. To serve it from here instead, give --take-over.`,
    );
  }

  /** What it has last been served with, if it has been. */
  async lastSettings(): Promise<MirroredSettings['standalone']> {
    const found = await new SettingsMirror(this.#kube, this.#lease).read();
    return found?.standalone ?? found?.cell;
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

function unlessForbidden(error: unknown): undefined {
  if (!hasStatus(error, 403)) throw error;
}
