import { inEachVersion } from '../../controllers/external/eso/kinds.ts';
import { logIn } from '../generate/api-server.ts';
import { KubeClient } from '../../shared/kube/client.ts';
import { hasStatus } from '../../shared/kube/errors.ts';
import type { Kind, ObjectOf } from '../../shared/kube/kind.ts';
import type { Live, ObjectRef } from '../../shared/kube/objects.ts';
import type { Transport } from '../../shared/kube/transport.ts';

/** A cluster as the user's kubeconfig reaches it. ESO's kinds are read in whichever version it serves. */
export class UserCluster {
  readonly kube: KubeClient;
  /** The context's. */
  readonly namespace: string;
  readonly #served = new Map<Kind, Promise<Kind | undefined>>();

  static async open(context: string | undefined, silenceLimitMs = 30_000): Promise<UserCluster> {
    const { transport, namespace = 'default' } = await logIn(context, silenceLimitMs);
    return new UserCluster(namespace, transport);
  }

  constructor(namespace: string, transport: Transport) {
    this.namespace = namespace;
    this.kube = new KubeClient(transport, new AbortController().signal);
  }

  /** The kind in the version to call it by. Nothing, if the cluster lacks its CRD. */
  served(kind: Kind, namespace?: string): Promise<Kind | undefined> {
    const found = this.#served.get(kind) ?? this.#findServed(kind, namespace);
    this.#served.set(kind, found);
    return found;
  }

  async get<K extends Kind>(kind: K, ref: ObjectRef): Promise<Live<ObjectOf<K>> | undefined> {
    const place = { name: ref.name, namespace: kind.namespaced ? ref.namespace : undefined };
    for (const version of inEachVersion(kind)) {
      const live = await this.kube.get(version, place);
      if (live) return kind.parse(live);
    }
    return undefined;
  }

  /** In all namespaces, unless one is given. */
  async list(kind: Kind, namespace?: string): Promise<Live[]> {
    const served = await this.served(kind, namespace);
    return served ? this.kube.list(served, kind.namespaced ? { namespace } : {}) : [];
  }

  async #findServed(kind: Kind, namespace: string | undefined): Promise<Kind | undefined> {
    for (const version of inEachVersion(kind)) {
      try {
        await this.kube.listMetadata(version, { limit: 1, ...(kind.namespaced && { namespace }) });
        return version;
      } catch (error) {
        if (!hasStatus(error, 404)) throw error;
      }
    }
    return undefined;
  }
}
