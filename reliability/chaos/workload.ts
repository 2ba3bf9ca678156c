import { randomInt } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import { SecretsManager } from '@aws-sdk/client-secrets-manager';
import { SSM } from '@aws-sdk/client-ssm';
import pLimit from 'p-limit';
import { ExternalBackend } from '../../src/controllers/external/kinds/backend.ts';
import { ExternalSecret } from '../../src/controllers/external/kinds/sync.ts';
import { region } from '../../src/local/aws/account.ts';
import type { LocalCluster } from '../../src/local/cell.ts';
import type { Stack } from '../../src/local/stack.ts';
import { Namespace, Secret } from '../../src/shared/kinds.ts';
import { KubeError } from '../../src/shared/kube/errors.ts';
import type { Resource } from '../../src/shared/kube/kind.ts';
import { refText, type ObjectRef } from '../../src/shared/kube/objects.ts';
import { adminOf } from './admin.ts';
import { harmOf, type Harm } from './harm.ts';
import { newValue } from './leaks.ts';

const readersOfKey = 10;
const namespaces = ['one', 'two', 'three', 'four', 'five'];
const churnEveryMs = 2000;

interface Placed {
  cluster: LocalCluster;
  ref: ObjectRef;
}

const isParameter = (key: string): boolean => key.startsWith('/');

function anyOf<T>(choices: readonly T[]): T {
  const choice = choices[randomInt(choices.length)];
  if (choice === undefined) throw new RangeError('There is nothing to choose from.');
  return choice;
}

function apply(kind: Resource, { cluster, ref }: Placed, content: object = {}): Promise<unknown> {
  const object = { apiVersion: kind.apiVersion, kind: kind.kind, metadata: ref, ...content };
  return adminOf(cluster).apply(kind, object, { fieldManager: 'user' });
}

/** ExternalSecrets over keys in both of AWS's stores, and the user who keeps changing both. */
export class Workload {
  readonly #stack: Stack;
  readonly #secrets: SecretsManager;
  readonly #parameters: SSM;
  readonly #objects: Placed[];
  readonly #keys: string[];
  readonly #values = new Map<string, string>();

  private constructor(stack: Stack, count: number) {
    this.#stack = stack;
    this.#secrets = new SecretsManager(stack.aws);
    this.#parameters = new SSM(stack.aws);
    this.#keys = Array.from(
      { length: count / readersOfKey },
      (_, index) => `${index % 2 === 0 ? '' : '/'}shared/key-${index}`,
    );
    this.#objects = Array.from({ length: count }, (_, index) => ({
      cluster: anyOf(stack.clusters),
      ref: { namespace: anyOf(namespaces), name: `app-${index}` },
    }));
  }

  static async create(stack: Stack, count: number): Promise<Workload> {
    const workload = new Workload(stack, count);
    for (const key of workload.#keys) await workload.#rotate(key);
    for (const cluster of stack.clusters) {
      for (const namespace of namespaces) await createTenant(cluster, namespace);
    }
    await pLimit(4).map(workload.#objects, (object) => workload.#pointAtAnyKey(object));
    return workload;
  }

  /** Rotates a key and makes an edit at a steady pace, until the work ends. Returns how often. */
  async churnDuring(work: Promise<void>): Promise<number> {
    const over = work.then(() => true);
    let rounds = 0;
    for (; !(await Promise.race([over, setTimeout(churnEveryMs, false)])); rounds++) {
      await this.#rotate(anyOf(this.#keys));
      await this.#edit(anyOf(this.#objects)).catch((error: unknown) => {
        // Its API server may be down. What counts is the spec that it ends up with.
        if (!(error instanceof KubeError)) throw error;
      });
    }
    return rounds;
  }

  async harm(): Promise<Harm> {
    const clusters = this.#stack.clusters.map(async (cluster) => ({
      name: cluster.name,
      names: this.#objects
        .filter((each) => each.cluster === cluster)
        .map(({ ref }) => refText(ref)),
      externalSecrets: await adminOf(cluster).list(ExternalSecret, {}),
      secrets: await adminOf(cluster).list(Secret, {}),
      auditLog: await readFile(cluster.auditLog, 'utf8'),
    }));
    return harmOf(await Promise.all(clusters), this.#values);
  }

  async #rotate(key: string): Promise<void> {
    const value = newValue();
    if (isParameter(key)) {
      await this.#parameters.putParameter({
        Name: key,
        Value: value,
        Type: 'SecureString',
        Overwrite: true,
      });
    } else if (this.#values.has(key)) {
      await this.#secrets.putSecretValue({ SecretId: key, SecretString: value });
    } else {
      await this.#secrets.createSecret({ Name: key, SecretString: value });
    }
    this.#values.set(key, value);
  }

  #edit(object: Placed): Promise<unknown> {
    const admin = adminOf(object.cluster);
    return anyOf<() => Promise<unknown>>([
      () => this.#pointAtAnyKey(object),
      () => admin.patch(Secret, object.ref, { stringData: { value: 'tampered' } }, {}),
      () => admin.delete(Secret, object.ref),
    ])();
  }

  #pointAtAnyKey(object: Placed): Promise<unknown> {
    const key = anyOf(this.#keys);
    const spec = {
      backendRef: { name: isParameter(key) ? 'parameters' : 'secrets' },
      refreshInterval: '1m',
      // An outage that is taken for a missing key then costs the target.
      target: { deletionPolicy: 'Delete' },
      data: [{ secretKey: 'value', remoteRef: { key } }],
    };
    return apply(ExternalSecret, object, { spec });
  }
}

async function createTenant(cluster: LocalCluster, namespace: string): Promise<void> {
  await apply(Namespace, { cluster, ref: { name: namespace } });
  const services = { secrets: 'SecretsManager', parameters: 'ParameterStore' };
  for (const [name, service] of Object.entries(services)) {
    const spec = { provider: { aws: { service, region } } };
    await apply(ExternalBackend, { cluster, ref: { namespace, name } }, { spec });
  }
}
