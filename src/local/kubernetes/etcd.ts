import { join } from 'node:path';
import { answers } from '../polling.ts';
import { launchProgram } from '../program.ts';
import { freePort } from '../ports.ts';
import { localUrl, type Site } from '../site.ts';

/** Returns its URL. */
export async function startEtcd(site: Site, hasWatchCache: boolean): Promise<string> {
  const url = localUrl(await freePort());
  const peerUrl = localUrl(await freePort());
  await launchProgram(site, {
    name: 'etcd',
    command: 'etcd',
    args: [
      `--data-dir=${join(site.workspace.state, 'etcd')}`,
      `--listen-client-urls=${url}`,
      `--advertise-client-urls=${url}`,
      `--listen-peer-urls=${peerUrl}`,
      `--initial-advertise-peer-urls=${peerUrl}`,
      `--initial-cluster=default=${peerUrl}`,
      // Its data goes with the stack.
      '--unsafe-no-fsync',
      // A watch that gives no resourceVersion fails if the cache has not caught up in three seconds.
      ...(hasWatchCache ? ['--experimental-watch-progress-notify-interval=2s'] : []),
    ],
    isReady: () => answers(`${url}/health`),
  });
  return url;
}
