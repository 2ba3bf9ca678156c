import type { WatchedKind } from '../../shared/messages/watch-list.ts';
import { answers } from '../polling.ts';
import { Program } from '../program.ts';
import { freePort } from '../ports.ts';
import { localUrl, type Site } from '../site.ts';
import type { ControlPlane } from './control-plane.ts';
import { unservedKinds } from './install.ts';
import { podProcess, type Part } from './pod.ts';

export interface Pod {
  name: string;
  /** Of its endpoints. */
  url: string;
}

/** Runs the watcher or the controller, as the release has it at each start. */
export async function startPod(
  site: Site,
  plane: ControlPlane,
  { part, name = `${part}-${plane.name}` }: { part: Part; name?: string },
  kinds: () => WatchedKind[],
): Promise<Pod> {
  const port = await freePort();
  // A kind whose CRD the user has yet to apply keeps a Pod unready, though it serves the rest.
  const isReady = async (): Promise<boolean> =>
    (await answers(`${localUrl(port)}/readyz`)) ||
    (await unservedKinds(plane.transport, kinds())).length > 0;
  const args = (): ReturnType<typeof podProcess> => podProcess(site, plane, port, part);
  await site.launch(
    new Program(site, { name, command: process.execPath, args, graceMs: 8000, isReady }),
  );
  return { name, url: localUrl(port) };
}

/** Those that have no labels, without their prefix. A Pod that is not running has none. */
export async function metricsOf({ url }: Pick<Pod, 'url'>): Promise<Map<string, number>> {
  const text = await fetch(`${url}/metrics`).then(
    (response) => response.text(),
    () => '',
  );
  const lines = text.matchAll(/^outrigger_(\w+) (.*)$/gm);
  return new Map(lines.map(([, name = '', value]) => [name, Number(value)]));
}
