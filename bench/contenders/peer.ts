import { awsEnvironment } from '../../src/local/aws/account.ts';
import type { LocalCluster } from '../../src/local/cell.ts';
import { Child } from '../../src/local/child.ts';
import { answers, poll } from '../../src/local/polling.ts';
import { componentError } from '../../src/local/program.ts';
import { freePort } from '../../src/local/ports.ts';
import { localUrl, loopback } from '../../src/local/site.ts';
import type { Stack } from '../../src/local/stack.ts';
import type { Resource } from '../../src/shared/kube/kind.ts';
import { finishAll } from '../../src/shared/util/waiting.ts';
import type { Api, Followed, Operator } from './contender.ts';
import { withReloader } from './reloader.ts';

const kind = (name: string): Resource => ({
  apiVersion: 'external-secrets.io/v1',
  kind: name,
  plural: `${name.toLowerCase()}s`,
  namespaced: true,
});

const peerApi: Api = {
  object: kind('ExternalSecret'),
  backend: kind('SecretStore'),
  backendField: 'secretStoreRef',
};

const flags = {
  peerTuned: ['--concurrent=32', '--client-qps=5000', '--client-burst=10000'],
  peerDefault: [],
};

/** It has no queue to look into, so it counts as idle once it has made no call for this long. */
const silenceMs = 1000;

/**
 * External Secrets Operator, a process for each cluster. It is the cluster's administrator, so unlike
 * the functions it pays for no RBAC and no audit log.
 */
export class Peer implements Operator {
  readonly name: keyof typeof flags;
  readonly api = peerApi;
  readonly #stack: Stack;
  readonly #binary: string;
  readonly #dying = Promise.withResolvers<never>();
  readonly death = this.#dying.promise;
  readonly #processes: Child[] = [];

  constructor(stack: Stack, binary: string, name: keyof typeof flags) {
    this.name = name;
    this.#stack = stack;
    this.#binary = binary;
  }

  async start(): Promise<void> {
    await finishAll(this.#stack.clusters.map((cluster) => this.#launch(cluster)));
  }

  async stop(): Promise<void> {
    await finishAll(this.#processes.splice(0).map((child) => child.stop()));
  }

  pause(): Promise<void> {
    return this.stop();
  }

  resume(): Promise<void> {
    return this.start();
  }

  following<T>(fleet: Followed, work: () => Promise<T>): Promise<T> {
    return withReloader(this.#stack, fleet, work);
  }

  async idle(): Promise<void> {
    const { front, signal } = this.#stack;
    let before: number | undefined;
    const isSilent = (): Promise<boolean> => {
      const last = before;
      before = front.counts.get('secretsmanager:GetSecretValue') ?? 0;
      return Promise.resolve(last === before);
    };
    await poll(isSilent, { timeoutMs: Infinity, everyMs: silenceMs, signal });
  }

  async #launch({ name, kubeconfig }: LocalCluster): Promise<void> {
    const { front, workspace, signal } = this.#stack;
    const [port, log] = [await freePort(), workspace.logOf(`peer-${name}`)];
    const child = new Child({
      command: this.#binary,
      // By default it listens on every interface.
      args: [
        `--live-addr=${loopback}:${port}`,
        `--metrics-addr=${loopback}:${await freePort()}`,
        ...flags[this.name],
      ],
      env: {
        ...awsEnvironment(front.url, 'peer'),
        AWS_SECRETSMANAGER_ENDPOINT: front.url,
        AWS_STS_ENDPOINT: front.url,
        KUBECONFIG: kubeconfig,
      },
      log,
    });
    this.#processes.push(child);
    void child.ended.then((how) => {
      if (!this.#processes.includes(child)) return;
      this.#dying.reject(componentError(`The peer stopped: ${how}.`, log));
    });
    const options = { timeoutMs: 60_000, signal };
    if (await poll(() => answers(`${localUrl(port)}/readyz`), options)) return;
    throw componentError('The peer did not get ready.', log);
  }
}
