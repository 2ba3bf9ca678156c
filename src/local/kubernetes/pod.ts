// The clusters have no nodes, so this does the little of a kubelet's work that the watcher needs.
import { mkdir, mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { KubeClient } from '../../shared/kube/client.ts';
import { Deployment } from '../../shared/kube/kinds/apps.ts';
import { ConfigMap, type PodSpec, type Volume } from '../../shared/kube/kinds/core.ts';
import type { Invocation } from '../program.ts';
import { loopback, type Site, StackError } from '../site.ts';
import type { ControlPlane } from './control-plane.ts';
import { installation } from './install.ts';

const { namespace, subjects } = installation;

/** What the installed Pod gives to `node`, with this machine's paths, address and port. */
export async function watcherProcess(
  { workspace, signal }: Pick<Site, 'workspace' | 'signal'>,
  plane: ControlPlane,
  port: number,
): Promise<Invocation> {
  const kube = new KubeClient(plane.transport, signal);
  const pod = await installedPod(kube);
  const { command = [], env = [], volumeMounts = [] } = pod?.containers[0] ?? {};
  if (command[0] !== 'node') {
    throw new StackError(`${plane.name} has no watcher that runs without an image of its own.`);
  }

  const root = await mkdtemp(join(workspace.state, `pod-${plane.name}-`));
  for (const { name, mountPath } of volumeMounts) {
    const volume = pod?.volumes?.find((each) => each.name === name);
    await mkdir(join(root, mountPath), { recursive: true });
    for (const [file, text] of Object.entries(await filesOf(volume, kube, plane))) {
      await writeFile(join(root, mountPath, file), text);
    }
  }
  const here = (text: string): string =>
    volumeMounts.some(({ mountPath }) => text.startsWith(mountPath)) ? join(root, text) : text;
  const server = new URL(plane.logins.watcher.server);
  return {
    args: command.slice(1).map(here),
    env: {
      KUBERNETES_SERVICE_HOST: server.hostname,
      KUBERNETES_SERVICE_PORT: server.port,
      ...Object.fromEntries(env.map(({ name, value = '' }) => [name, here(value)])),
      OUTRIGGER_HOST: loopback,
      OUTRIGGER_PORT: String(port),
    },
  };
}

async function installedPod(kube: KubeClient): Promise<PodSpec | undefined> {
  const live = await kube.get(Deployment, { namespace, name: subjects.watcher.name });
  return live && Deployment.parse(live).spec?.template.spec;
}

async function filesOf(
  volume: Volume | undefined,
  kube: KubeClient,
  { logins: { watcher } }: ControlPlane,
): Promise<Record<string, string>> {
  const name = volume?.configMap?.name;
  // This token does not expire, as nothing here would renew it.
  if (name === undefined) return { token: watcher.token, 'ca.crt': watcher.ca.toString() };
  const live = await kube.get(ConfigMap, { namespace, name });
  return (live && ConfigMap.parse(live).data) ?? {};
}
