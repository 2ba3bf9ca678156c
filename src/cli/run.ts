import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { MirroredSettings } from '../hosts/mirror/settings.ts';
import { rolloutPolicyAsGiven } from '../hosts/standalone/config.ts';
import { KubeError } from '../shared/kube/errors.ts';
import { nameOfApp } from '../tools/build/app-name.ts';
import { buildWithController } from '../tools/build/build-app.ts';
import { writeBundle } from '../tools/build/bundling/bundles.ts';
import { watchApp, type NextSave } from '../tools/build/bundling/watch-app.ts';
import { UserError } from '../tools/build/errors.ts';
import { asLabel } from '../tools/build/names.ts';
import { parseOptionalControllers } from '../tools/build/optional-controllers.ts';
import { bundledApp, ownModule } from '../tools/build/paths.ts';
import { logIn } from '../tools/generate/api-server.ts';
import { InputError } from '../tools/generate/errors.ts';
import { RunCluster } from '../tools/run/cluster.ts';
import { checkConfig, readConfig } from '../tools/run/config.ts';
import { lastingTransport } from '../tools/run/login.ts';
import { printLog } from './local/follow-log.ts';

export interface RunOptions {
  app?: string;
  with?: string[];
  watch?: true;
  context?: string;
  config?: string;
  cluster?: string;
  queue?: string;
  name?: string;
  namespace: string;
  port?: number;
  installCrds: boolean;
  takeOver?: true;
}

/** Builds the app, installs its CRDs, and returns what starts its process. */
type Prepare = () => Promise<() => Running>;

interface Running {
  /** Rejects unless the process ends well. */
  ended: Promise<void>;
  stop(): Promise<void>;
}

export async function run(options: RunOptions): Promise<void> {
  const interrupt = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => interrupt.abort());
  const { signal } = interrupt;
  const file = options.app ?? (existsSync('src/app.ts') ? 'src/app.ts' : bundledApp);
  const scratch = await mkdtemp(join(tmpdir(), 'outrigger-'));
  try {
    const prepare = await preparer(file, scratch, options, signal);
    const untilStopped: NextSave = () => once(signal, 'abort').then(() => undefined);
    // The watch begins first, or a save made during the first build would be missed.
    await (options.watch
      ? watchApp(file, (next) => serve(prepare, next, signal))
      : serve(prepare, untilStopped, signal));
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    await rm(scratch, { recursive: true });
  }
}

/** Starts the process anew after each save that builds. Returns once it has stopped. */
async function serve(prepare: Prepare, nextSave: NextSave, signal: AbortSignal): Promise<void> {
  let running = (await prepare())();
  try {
    while (!signal.aborted) {
      const isSaved = await Promise.race([
        nextSave(signal).then(() => !signal.aborted),
        running.ended,
      ]);
      if (!isSaved) return;
      const start = await prepare().catch((error: unknown) => {
        if (!(error instanceof UserError || error instanceof KubeError)) throw error;
        console.error(
          `\n${error.message}\n\nThe last good build is still running. Save to try again.`,
        );
      });
      if (!start) continue;
      await running.stop();
      console.log('\nReloaded. Every object is reconciled.');
      running = start();
    }
  } finally {
    await running.stop();
  }
}

async function preparer(
  file: string,
  scratch: string,
  options: RunOptions,
  signal: AbortSignal,
): Promise<Prepare> {
  const optional = parseOptionalControllers(options.with ?? []);
  const given = options.config === undefined ? {} : await readConfig(options.config);
  const lease = { namespace: options.namespace, name: await nameOfApp(file, options.name) };
  const { name: context } = await logIn(options.context);
  const cluster = new RunCluster(lastingTransport(context), lease, signal);
  await cluster.refuseIfServed(context, options.takeOver === true);
  const config = configOf(given, options, context, await cluster.lastSettings());

  return async () => {
    const app = await buildWithController(file, signal, optional);
    checkConfig(config, app.ownProviders, options.config ?? 'The command line');
    await cluster.ensureNamespace();
    if (options.installCrds) await cluster.install(app);
    const folder = await writeBundle(app.controller, await mkdtemp(join(scratch, 'build-')));
    return () =>
      started(join(folder, 'index.mjs'), {
        OUTRIGGER_STANDALONE: JSON.stringify(config),
        OUTRIGGER_KINDS: JSON.stringify(app.access.clusterWide.kinds),
        OUTRIGGER_LEASE_NAMESPACE: lease.namespace,
        OUTRIGGER_LEASE_NAME: lease.name,
        OUTRIGGER_LOGIN_MODULE: pathToFileURL(ownModule('src/tools/run/login.ts')).href,
        OUTRIGGER_CONTEXT: context,
        OUTRIGGER_TAKE_OVER: String(options.takeOver ?? false),
        OUTRIGGER_PORT: String(options.port ?? 0),
      });
  };
}

function configOf(
  given: Record<string, unknown>,
  { cluster, queue, takeOver }: RunOptions,
  context: string,
  last: MirroredSettings['standalone'],
): object {
  const name = cluster ?? (given.cluster || last?.name) ?? asLabel(context.replace(/.*[/@]/, ''));
  if (last && name !== last.name)
    throw new InputError(
      `You gave the cluster name ${JSON.stringify(name)}, but the context ${context} is the cluster ${last.name}. Choose the right cluster with --context, or correct the name. A cluster cannot be renamed, because its objects record its name.`,
    );
  return {
    // What the last host was withholding must not be let go.
    ...(takeOver && last && rolloutPolicyAsGiven(last)),
    ...given,
    cluster: name,
    ...(queue && { eventQueueUrl: queue }),
  };
}

function started(program: string, env: Record<string, string>): Running {
  // By the channel, the process learns if this one is killed.
  const child = spawn(process.execPath, [program], {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
  });
  const ended = Promise.all([once(child, 'exit'), child.stdout && printLog(child.stdout)]).then(
    () => {
      if (child.exitCode !== 0)
        throw new UserError('The process has ended. Its last lines say why.');
    },
  );
  const settled = ended.catch(() => undefined);
  return {
    ended,
    async stop() {
      child.kill('SIGTERM');
      await settled;
    },
  };
}
