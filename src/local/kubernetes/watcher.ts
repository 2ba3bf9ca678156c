import type { WatchedKind } from '../../shared/messages/watch-list.ts';
import { region, awsEnvironment } from '../aws/account.ts';
import { answers } from '../polling.ts';
import { launchProgram } from '../program.ts';
import { freePort, localUrl, type Site } from '../site.ts';
import type { ControlPlane } from './control-plane.ts';
import { installation, unservedKinds } from './install.ts';
import { watcherProcess } from './pod.ts';

export interface Wiring {
  awsUrl: string;
  queueUrl: string;
  settings: object;
}

const nameOf = (plane: ControlPlane): string => `watcher-${plane.name}`;

/** The chart's values for a local cluster. */
export function valuesOf(plane: ControlPlane, { awsUrl, queueUrl, settings }: Wiring): object {
  const { AWS_ENDPOINT_URL, AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY } = awsEnvironment(
    awsUrl,
    nameOf(plane),
  );
  const env = Object.entries({
    ...{ AWS_ENDPOINT_URL, AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY },
    OUTRIGGER_SETTINGS: JSON.stringify(settings),
  });
  return {
    name: installation.name,
    namespace: installation.namespace,
    queueUrl,
    aws: { region },
    tokenAccounts: ['*/app', '*/default'],
    watcher: { env: env.map(([name, value]) => ({ name, value })) },
  };
}

/** Runs the watcher as the release has it at each start. Returns the URL of its endpoints. */
export async function startWatcher(
  site: Site,
  plane: ControlPlane,
  kinds: () => WatchedKind[],
): Promise<string> {
  const port = await freePort();
  // A kind whose CRD the user has yet to apply keeps a watcher unready, though it serves the rest.
  const isReady = async (): Promise<boolean> =>
    (await answers(`${localUrl(port)}/readyz`)) ||
    (await unservedKinds(plane.transport, kinds())).length > 0;
  await launchProgram(site, {
    name: nameOf(plane),
    command: process.execPath,
    args: () => watcherProcess(site, plane, port),
    graceMs: 8000,
    isReady,
  });
  return localUrl(port);
}
