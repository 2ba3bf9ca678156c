import { join } from 'node:path';
import { watchList } from '../../build/app-kinds.ts';
import type { App } from '../../shared/runtime/app.ts';
import { awsEnvironment } from '../aws/account.ts';
import { answers } from '../polling.ts';
import { Program } from '../program.ts';
import { freePort, localUrl, loopback, type Site } from '../site.ts';
import { installation, type ControlPlane } from './control-plane.ts';
import { kubeconfigOf } from './credentials.ts';

export interface WatcherOptions {
  app: App;
  bundle: string;
  awsUrl: string;
  queueUrl: string;
  settings: object;
}

/** Returns the URL of its endpoints. */
export async function startWatcher(
  site: Site,
  plane: ControlPlane,
  options: WatcherOptions,
): Promise<string> {
  const name = `watcher-${plane.name}`;
  const port = await freePort();
  await site.launch(
    new Program(site, {
      name,
      command: process.execPath,
      args: [join(options.bundle, 'index.mjs')],
      env: {
        ...awsEnvironment(options.awsUrl, name),
        KUBECONFIG: await site.workspace.write(
          `${name}.yaml`,
          kubeconfigOf([plane.logins.watcher]),
        ),
        OUTRIGGER_QUEUE_URL: options.queueUrl,
        OUTRIGGER_KINDS: JSON.stringify(watchList(options.app)),
        OUTRIGGER_LEASE_NAMESPACE: installation.namespace,
        OUTRIGGER_LEASE_NAME: installation.name,
        OUTRIGGER_HOST: loopback,
        OUTRIGGER_PORT: String(port),
        OUTRIGGER_SETTINGS: JSON.stringify(options.settings),
      },
      graceMs: 8000,
      isReady: () => answers(`${localUrl(port)}/readyz`),
    }),
  );
  return localUrl(port);
}
