// What every local stack has, with a cell or without: clusters, backends, and the app's chart.
import { delimiter, join, resolve } from 'node:path';
import { anyLoopbackPort } from '../shared/kit/cluster.ts';
import type { Settings } from '../shared/runtime/settings.ts';
import { finishAll } from '../shared/util/waiting.ts';
import { buildApp, buildWithController, type BuiltApp } from '../tools/build/build-app.ts';
import {
  commonBundles,
  writeBundles,
  type Bundles,
  type CommonBundles,
} from '../tools/build/bundling/bundles.ts';
import { ownCluster } from '../tools/build/infrastructure.ts';
import { optionalControllers } from '../tools/build/optional-controllers.ts';
import { bundledApp, inPackage } from '../tools/build/paths.ts';
import type { WavePlan } from '../tools/build/waves.ts';
import { awsEnvironment, clientOptions, type ClientOptions } from './aws/account.ts';
import { Front, type Call } from './aws/front.ts';
import { grantOf, type ClusterSettings } from './aws/resources.ts';
import { startStandIns } from './aws/stand-ins.ts';
import { Installation } from './installations.ts';
import { startControlPlane, type ControlPlane } from './kubernetes/control-plane.ts';
import { kubeconfigOf, makeCertificate } from './kubernetes/credentials.ts';
import { startEtcd } from './kubernetes/etcd.ts';
import type { Installable } from './kubernetes/install.ts';
import { startNode } from './kubernetes/node/node.ts';
import { otherCrds } from './kubernetes/other-crds.ts';
import { Releases } from './kubernetes/release.ts';
import type { StandaloneValues } from './kubernetes/values.ts';
import { RunningApp } from './running-app.ts';
import { originsOf, startServers, type Servers } from './servers.ts';
import { Site, type Component } from './site.ts';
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
  /** Whether to run Vault, Consul and the stand-ins for Google and Azure too. Default: false. */
  servers?: boolean;
  /** Whether to grant every server on 127.0.0.1, and not just the stack's own. Default: true. */
  grantsLoopback?: boolean;
  /** Whether the API servers have their watch cache, which takes most of an idle stack's CPU. Default: true. */
  watchCache?: boolean;
  /** The clusters that have a node, so that their workloads get Pods. Default: none. */
  pods?: readonly string[];
  /** Where the stack's folder goes. Default: `.outrigger`. */
  root?: string;
  settings?: Partial<Settings>;
  /** The clusters that have a worker. With any list, even an empty one, clusters can be moved between hosts. */
  workers?: readonly string[];
  electionSettings?: Record<string, number>;
  /** In seconds, by cluster. */
  propagationDelays?: ReadonlyMap<string, number>;
  /** For `ctx.settings`, in every cluster. */
  controllerSettings?: Record<string, string>;
  /** For every cluster's registry entry. Only a cell has waves. */
  waves?: WavePlan;
  watcherSettings?: Record<string, number>;
  progress?: (step: string) => void;
  /** Hears of every call to AWS, from the first. */
  onCall?: (call: Call) => void;
  signal?: AbortSignal;
}

type Options = StackOptions & { hasCell: boolean };

export interface AnyStack {
  workspace: Workspace;
  app: RunningApp;
  clusters: (ControlPlane & { installation: Installation })[];
  releases: Releases;
  front: Front;
  /** For an AWS client of one's own. */
  aws: ClientOptions;
  servers?: Servers;
  /** What a shell needs to work with the stack. */
  env: Record<string, string>;
  /** Aborts when the stack is to end, with a `StackError` if a component died. */
  signal: AbortSignal;
  component(name: string): Component;
  /** Waits until no message is waiting or being handled. */
  idle(timeoutMs?: number): Promise<void>;
  /** Puts a build in place, by default a new one of the app. If that fails, the last good build runs on. */
  reload(build?: BuiltApp): Promise<void>;
  stop(): Promise<void>;
}

export interface Groundwork {
  site: Site;
  bundles: Bundles;
  /** Its clusters have nothing installed yet. */
  stack: Omit<AnyStack, 'idle' | 'reload'>;
  build(): Promise<BuiltApp>;
  settingsOf(cluster: string): ClusterSettings;
  standaloneOf(cluster: string): StandaloneValues;
}

/** Starts the servers, and has `finish` make a stack of them. If anything fails, all is stopped. */
export async function withGroundwork<T>(
  options: Options,
  finish: (groundwork: Groundwork) => Promise<T>,
): Promise<T> {
  // Before all else, so that a fault in the app is told at once.
  const app = new RunningApp(options.built?.app ?? (await build(options, options.signal)));
  const installs = await otherCrds(options.crds ?? []);
  const tools = await ensureTools((step) => options.progress?.(step), options.signal);
  const workspace = await Workspace.claim(resolve(options.root ?? '.outrigger'));
  const site = new Site(workspace, tools, options.signal);
  try {
    return await finish(await startParts(site, app, installs, options));
  } catch (error) {
    const cause: unknown = site.signal.aborted ? site.signal.reason : error;
    await site.stop();
    throw cause;
  }
}

function build({ app, workers, hasCell }: Options, signal?: AbortSignal): Promise<BuiltApp> {
  const builder = hasCell && !workers ? buildApp : buildWithController;
  return builder(app ?? bundledApp, signal, app === undefined ? optionalControllers : []);
}

async function startParts(
  site: Site,
  app: RunningApp,
  installs: readonly Installable[],
  options: Options,
): Promise<Groundwork> {
  const {
    clusters: names = ['east', 'west'],
    settings = {},
    electionSettings = {},
    progress,
  } = options;
  const { workspace, signal } = site;

  progress?.(`Starting the clusters (${names.join(', ')}) and the stand-ins for AWS`);
  const starting = [
    startKubernetes(site, names, installs, options),
    Promise.resolve(
      options.hasCell ? ensureStandIns((step) => progress?.(step), signal) : undefined,
    )
      .then((folder) => startStandIns(site, folder))
      .then((ports) => Front.start(site, ports)),
    writeBuild(site, app.build, options.built?.common),
    options.servers ? startServers(site) : Promise.resolve(undefined),
  ] as const;
  await Promise.allSettled(starting);
  const [planes, front, { bundles, releases }, servers] = await Promise.all(starting);
  if (options.onCall) front.on('call', options.onCall);

  const origins = servers ? originsOf(servers) : [];
  const settingsOf = (cluster: string): ClusterSettings => ({
    servers: [...(options.grantsLoopback === false ? origins : anyLoopbackPort), ownCluster],
    fields: Object.keys(app.build.ownProviders.grantFields),
    hub: cluster === names[0],
    propagationDelay: options.propagationDelays?.get(cluster),
    waves: options.waves,
    settings: options.controllerSettings,
  });
  const watcherSettings = {
    heartbeatSeconds: settings.heartbeatSeconds,
    ...options.watcherSettings,
  };
  const wiring = {
    awsUrl: front.url,
    env: servers?.clouds.env,
    settings,
    watcherSettings,
    electionSettings,
  };
  const parts = { site, releases, wiring, build: () => app.build };
  return {
    ...{ site, bundles, settingsOf },
    build: () => build(options, signal),
    standaloneOf(cluster) {
      const { hub, propagationDelay: seconds, ...rest } = settingsOf(cluster);
      return {
        grants: [grantOf(rest)],
        hub,
        settings: rest.settings,
        propagationDelay: seconds ? `${seconds}s` : undefined,
      };
    },
    stack: {
      ...{ workspace, app, releases, front, servers, signal },
      aws: clientOptions(front.url, 'admin'),
      clusters: planes.map((plane) => ({ ...plane, installation: new Installation(plane, parts) })),
      env: await shellEnvironment(site, planes, front, servers),
      component: (name) => site.component(name),
      stop: () => site.stop(),
    },
  };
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
  { watchCache = true, pods = [] }: StackOptions,
): Promise<ControlPlane[]> {
  const certificate = await makeCertificate(site);
  const shared = {
    installs,
    watchCache,
    pods,
    certificate,
    etcdUrl: await startEtcd(site, watchCache),
  };
  return finishAll(
    names.map(async (name) => {
      const plane = await startControlPlane(site, name, shared);
      if (plane.hasNode) await startNode(site, plane);
      return plane;
    }),
  );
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
    aws: join(tools, 'aws'),
    ...(servers && { vault: join(tools, 'vault'), consul: join(tools, 'consul') }),
    outrigger: inPackage('bin/outrigger'),
  });
  const kubeconfig = kubeconfigOf(planes.map(({ logins }) => logins.admin));
  return {
    KUBECONFIG: await workspace.write('kubeconfig', kubeconfig),
    PATH: [bin, process.env.PATH].filter(Boolean).join(delimiter),
    ...awsEnvironment(front.url, 'admin'),
    ...(servers && {
      VAULT_ADDR: servers.vault.url,
      VAULT_TOKEN: servers.vault.token,
      CONSUL_HTTP_ADDR: servers.consul.url,
      ...servers.clouds.env,
      GCP_SECRETS_TOKEN: servers.clouds.google.token,
      AZURE_VAULT_URL: servers.clouds.azure.url,
      AZURE_VAULT_TOKEN: servers.clouds.azure.token,
    }),
  };
}
