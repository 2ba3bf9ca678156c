import { SecretsManager } from '@aws-sdk/client-secrets-manager';
import type { AnyStack as Stack } from '../../local/groundwork.ts';
import type { ControlPlane } from '../../local/kubernetes/control-plane.ts';
import { poll } from '../../local/polling.ts';
import { StackError } from '../../local/site.ts';
import { run } from '../../local/tools.ts';
import { Secret } from '../../shared/kube/built-in.ts';
import { KubeClient } from '../../shared/kube/client.ts';
import { inPackage } from '../../tools/build/paths.ts';
import { summaryOf, syncKinds } from '../../tools/fleet/summary.ts';

const manifest = 'examples/external-secret.yaml';
const key = 'shared/db';
const target = { namespace: 'default', name: 'db' };
const timeoutMs = 60_000;

/** Syncs a secret into every cluster, then rotates it. The passwords are made up, so they are shown. */
export async function runExample(stack: Stack): Promise<void> {
  const { env, signal, workspace } = stack;
  const secrets = new SecretsManager(stack.aws);
  const valueWith = (password: string): string => JSON.stringify({ username: 'app', password });

  const hasEvents = stack.clusters.every(({ installation }) => installation.host !== 'standalone');
  await stack.idle();
  console.log(`\nCreating ${key} in Secrets Manager, and applying ${manifest}`);
  await secrets.createSecret({ Name: key, SecretString: valueWith('first') });
  await showArrival(stack, 'first', async ({ name }) => {
    const kubectl = (...args: string[]): Promise<unknown> =>
      run('kubectl', ['--context', name, ...args], {
        env: { ...env, HOME: workspace.state },
        signal,
      });
    await kubectl('apply', '--filename', inPackage(manifest));
    const patch = JSON.stringify({ spec: { refreshInterval: '10s' } });
    if (!hasEvents) await kubectl('patch', 'xs/db', '--type=merge', '--patch', patch);
  });

  const how = hasEvents
    ? 'refreshInterval is 1h'
    : 'with no events, a version check finds it within 10s';
  for (const password of ['second', 'third']) {
    await stack.idle();
    console.log(`\nRotating ${key} to password=${password} (${how})`);
    const rotation = secrets.putSecretValue({ SecretId: key, SecretString: valueWith(password) });
    await showArrival(stack, password, () => rotation);
  }
}

/** Times each cluster from before the change is asked for until its Secret can be read, or is known to wait. */
async function showArrival(
  { clusters, signal, workspace }: Stack,
  password: string,
  change: (cluster: ControlPlane) => Promise<unknown>,
): Promise<void> {
  const started = performance.now();
  const arrivals = clusters.map(async (cluster) => {
    await change(cluster);
    const kube = new KubeClient(cluster.transport, signal);
    let seen = '';
    let until: string | undefined;
    const hasArrived = async (): Promise<boolean> => {
      const live = await kube.get(Secret, target);
      seen = atob((live && Secret.parse(live).data?.password) ?? '');
      if (seen !== password) until = await endOfDelay(kube);
      return seen === password || until !== undefined;
    };
    if (!(await poll(hasArrived, { timeoutMs, everyMs: 20, signal }))) {
      throw new StackError(
        `The value did not reach ${cluster.name} in ${timeoutMs / 1000} s.\nSee ${workspace.logs}`,
      );
    }
    const ms = Math.round(performance.now() - started);
    const when = seen === password ? `after ${ms} ms` : `delayed until ${until ?? ''}`;
    return `  ${cluster.name}  Secret ${target.namespace}/${target.name}  password=${seen}  ${when}`;
  });
  console.log((await Promise.all(arrivals)).join('\n'));
}

async function endOfDelay(kube: KubeClient): Promise<string | undefined> {
  const [externalSecret] = syncKinds;
  const live = await kube.get(externalSecret, target);
  return live && summaryOf(live).sources?.[0]?.withheld?.until;
}
