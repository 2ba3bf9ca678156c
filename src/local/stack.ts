import { delimiter, join, resolve } from 'node:path';
import { anyLoopbackPort } from '../shared/kit/cluster.ts';
import type { Settings } from '../shared/runtime/settings.ts';
import { finishAll } from '../shared/util/waiting.ts';
import { buildApp, type BuiltApp } from '../tools/build/build-app.ts';
import {
  commonBundles,
  writeBundles,
  type Bundles,
  type CommonBundles,
} from '../tools/build/bundling/bundles.ts';
import { optionalControllers } from '../tools/build/optional-controllers.ts';
import { bundledApp, inPackage } from '../tools/build/paths.ts';
import { awsEnvironment, clientOptions, type ClientOptions } from './aws/account.ts';
import { drained } from './aws/drained.ts';
import { Front, type Call } from './aws/front.ts';
import { cellNamed, localCell, type ClusterSettings, type Queue } from './aws/resources.ts';
import { grantFields } from '../tools/build/infrastructure.ts';
import { startStandIns } from './aws/stand-ins.ts';
import { createCell, type LocalCell, type LocalCluster } from './cell.ts';
import {
  startControllerManager,
  startControlPlane,
  type ControlPlane,
} from './kubernetes/control-plane.ts';
import { kubeconfigOf, makeCertificate } from './kubernetes/credentials.ts';
import { startEtcd } from './kubernetes/etcd.ts';
import type { Installable } from './kubernetes/install.ts';
import { otherCrds } from './kubernetes/other-crds.ts';
import { Releases } from './kubernetes/release.ts';
import { startWatcher, valuesOf } from './kubernetes/watcher.ts';
import type { LocalFunction } from './lambda/function.ts';
import { RunningApp } from './running-app.ts';
import { startServers, type Servers } from './servers.ts';
import { type Component, Site, StackError } from './site.ts';
import { ensureStandIns, ensureTools } from './tools.ts';
import { Workspace } from './workspace.ts';

export interface StackOptions {
  /** The first is the hub. Default: `east` and `west`. */
  clusters?: readonly string[];
  /** The file that exports the app. Default: the bundled one, with every optional controller. */
  app?: string;
  /** For whoever starts many stacks: to build takes as long as all the rest. */
  built?: { app: BuiltApp; common: CommonBundles };
  /** Files or folders with other projects' CRDs, to install in every cluster. */
  crds?: readonly string[];
  /** Whether to run Vault and Consul too. Default: false. */
  servers?: boolean;
  /** Whether to grant every server on 127.0.0.1, and not just Vault and Consul. Default: true. */
  grantsLoopback?: boolean;
  /** Whether the API servers have their watch cache, which takes most of an idle stack's CPU. Default: true. */
  watchCache?: boolean;
  /** Where the stack's folder goes. Default: `.outrigger`. */
  root?: string;
  settings?: Partial<Settings>;
  /** In seconds, by cluster. */
  propagationDelays?: ReadonlyMap<string, number>;
  watcherSettings?: Record<string, number>;
  progress?: (step: string) => void;
  /** Hears of every call to AWS, from the first. */
  onCall?: (call: Call) => void;
  signal?: AbortSignal;
}

export interface Stack {
  workspace: Workspace;
  app: RunningApp;
  clusters: LocalCluster[];
  releases: Releases;
  front: Front;
  /** For an AWS client of one's own. */
  aws: ClientOptions;
  notifyQueue: Queue;
  functions: Record<'reconcile' | 'notify', LocalFunction>;
  servers?: Servers;
  /** What a shell needs to work with the stack. */
  env: Record<string, string>;
  /** Aborts when the stack is to end, with a `StackError` if a component died. */
  signal: AbortSignal;
  component(name: string): Component;
  /** Waits until no message is waiting or being handled. */
  idle(timeoutMs?: number): Promise<void>;
  /** Starts another cell of the same app, which knows these clusters. Their watchers stay with the first. */
  addCell(name: string, clusters: readonly ControlPlane[]): Promise<LocalCell>;
  /** Puts a build in place, by default a new one of the app. If that fails, the last good build runs on. */
  reload(build?: BuiltApp): Promise<void>;
  stop(): Promise<void>;
}

/** Starts real Kubernetes control planes, stand-ins for AWS, and the app's bundles between them. */
export async function startStack(options: StackOptions = {}): Promise<Stack> {
  // Before all else, so that a fault in the app is told at once.
  const app = new RunningApp(options.built?.app ?? (await build(options, options.signal)));
  const installs = await otherCrds(options.crds ?? []);
  const tools = await ensureTools((step) => options.progress?.(step), options.signal);
  const workspace = await Workspace.claim(resolve(options.root ?? '.outrigger'));
  const site = new Site(workspace, tools, options.signal);
  try {
    return await startParts(site, app, installs, options);
  } catch (error) {
    const cause: unknown = site.signal.aborted ? site.signal.reason : error;
    await site.stop();
    throw cause;
  }
}

function build({ app }: StackOptions, signal?: AbortSignal): Promise<BuiltApp> {
  return buildApp(app ?? bundledApp, signal, app === undefined ? optionalControllers : []);
}

async function startParts(
  site: Site,
  app: RunningApp,
  installs: readonly Installable[],
  options: StackOptions,
): Promise<Stack> {
  const { clusters: names = ['east', 'west'], settings = {}, progress } = options;

  progress?.(`Starting the clusters (${names.join(', ')}) and the stand-ins for AWS`);
  const starting = [
    startKubernetes(site, names, installs, options),
    ensureStandIns((step) => progress?.(step), site.signal)
      .then((folder) => startStandIns(site, folder))
      .then((ports) => Front.start(site, ports)),
    writeBuild(site, app.build, options.built?.common),
    options.servers ? startServers(site) : Promise.resolve(undefined),
  ] as const;
  await Promise.allSettled(starting);
  const [planes, front, { bundles, releases }, servers] = await Promise.all(starting);

  progress?.('Starting the functions and the watchers');
  if (options.onCall) front.on('call', options.onCall);
  const aws = clientOptions(front.url, 'admin');
  const origins = servers ? [servers.vault.url, servers.consul.url] : [];
  const settingsOf = (cluster: string): ClusterSettings => ({
    servers: options.grantsLoopback === false ? origins : anyLoopbackPort,
    fields: [...grantFields, ...Object.keys(app.build.ownProviders.grantFields)],
    hub: cluster === names[0],
    propagationDelay: options.propagationDelays?.get(cluster),
  });
  const plan = { front, bundles, settings, settingsOf };
  const cell = await createCell(site, localCell, planes, plan);
  const { notifyQueue, functions, clusters: registered } = cell;
  const feeding = cell.feed();
  const wiring = {
    awsUrl: front.url,
    settings: { heartbeatSeconds: settings.heartbeatSeconds, ...options.watcherSettings },
  };
  const serve = async (cluster: Omit<LocalCluster, 'watcherUrl'>): Promise<LocalCluster> => {
    const values = valuesOf(cluster, { ...wiring, queueUrl: cluster.queue.url });
    await releases.install(cluster, app.build, values);
    const watching = startWatcher(site, cluster, () => app.build.access.clusterWide.kinds);
    await finishAll<unknown>([watching, startControllerManager(site, cluster)]);
    return { ...cluster, watcherUrl: await watching };
  };
  const serving = finishAll(registered.map(serve));
  await finishAll<unknown>([feeding, serving]);
  const urls = [notifyQueue.url, ...registered.map(({ queue }) => queue.url)];
  const { workspace, signal } = site;
  const stack: Stack = {
    ...{ workspace, app, releases, front, aws, notifyQueue, functions, servers, signal },
    clusters: await serving,
    env: await shellEnvironment(site, planes, front, servers),
    component: (name) => site.component(name),
    async idle(timeoutMs = 60_000) {
      if (await drained(aws, urls, { timeoutMs, signal })) return;
      throw new StackError(`The queues do not run empty.\nSee ${workspace.logOf('reconcile')}`);
    },
    async addCell(name, clusters) {
      const added = await createCell(site, cellNamed(name), clusters, plan);
      await added.feed();
      return added;
    },
    reload: async (given) => app.reload(stack, given ?? (await build(options, signal))),
    stop: () => site.stop(),
  };
  return stack;
}

async function writeBuild(
  site: Site,
  build: BuiltApp,
  given?: CommonBundles,
): Promise<{ bundles: Bundles; releases: Releases }> {
  const common = given ?? (await commonBundles());
  const releases = new Releases(site, common.watcher.code);
  await releases.writeChart(build);
  const bundles = await writeBundles(build, join(site.workspace.state, 'bundles'), common);
  return { bundles, releases };
}

async function startKubernetes(
  site: Site,
  names: readonly string[],
  installs: readonly Installable[],
  { watchCache = true }: StackOptions,
): Promise<ControlPlane[]> {
  const certificate = await makeCertificate(site);
  const shared = { installs, watchCache, certificate, etcdUrl: await startEtcd(site, watchCache) };
  return finishAll(names.map((name) => startControlPlane(site, name, shared)));
}

async function shellEnvironment(
  { workspace, tools }: Site,
  planes: readonly ControlPlane[],
  front: Front,
  servers: Servers | undefined,
): Promise<Record<string, string>> {
  const bin = await workspace.link({
    kubectl: join(tools, 'kubectl'),
    helm: join(tools, 'helm'),
    ...(servers && { vault: join(tools, 'vault'), consul: join(tools, 'consul') }),
    outrigger: inPackage('bin/outrigger'),
  });
  const kubeconfig = kubeconfigOf(planes.map(({ logins }) => logins.admin));
  return {
    KUBECONFIG: await workspace.write('kubeconfig', kubeconfig),
    PATH: [bin, process.env.PATH].filter(Boolean).join(delimiter),
    ...awsEnvironment(front.url, 'admin'),
    OUTRIGGER_CELL: localCell.names.cell,
    ...(servers && {
      VAULT_ADDR: servers.vault.url,
      VAULT_TOKEN: servers.vault.token,
      CONSUL_HTTP_ADDR: servers.consul.url,
    }),
  };
}
