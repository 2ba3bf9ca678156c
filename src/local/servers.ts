import { randomUUID } from 'node:crypto';
import { startClouds, type Clouds } from './clouds.ts';
import { answers } from './polling.ts';
import { launchProgram } from './program.ts';
import { freePort } from './ports.ts';
import { localUrl, loopback, type Site } from './site.ts';

export interface Server {
  url: string;
  /** May do everything. */
  token: string;
}

export interface Servers {
  /** Its `auditLog` has a JSON line for each request, and one for each response. */
  vault: Server & { auditLog: string };
  consul: Server;
  clouds: Clouds;
}

/** Vault and Consul run in dev mode. One that is started again is empty, with the same token. */
export async function startServers(site: Site): Promise<Servers> {
  const starting = [startVault(site), startConsul(site), startClouds(site)] as const;
  await Promise.allSettled(starting);
  const [vault, consul, clouds] = await Promise.all(starting);
  return { vault, consul, clouds };
}

export const originsOf = ({ vault, consul, clouds }: Servers): string[] =>
  [vault, consul, clouds.google, clouds.azure].map(({ url }) => url);

async function startVault(site: Site): Promise<Servers['vault']> {
  const port = await freePort();
  const url = localUrl(port);
  const token = randomUUID();
  const auditLog = site.workspace.logOf('vault-audit');
  const headers = { 'X-Vault-Token': token };
  const device = JSON.stringify({ type: 'file', options: { file_path: auditLog } });
  // The cluster port would be the next one up, whether or not that is free.
  const config = await site.workspace.write('vault.json', '{ "disable_clustering": true }');
  await launchProgram(site, {
    name: 'vault',
    command: 'vault',
    args: [
      'server',
      '-dev',
      '-dev-no-store-token',
      `-dev-listen-address=${loopback}:${port}`,
      `-config=${config}`,
    ],
    env: { VAULT_DEV_ROOT_TOKEN_ID: token, AWS_EC2_METADATA_DISABLED: 'true' },
    // It reports health before `secret/` serves, and each start needs the audit device anew.
    isReady: async () =>
      (await answers(`${url}/v1/secret/config`, { headers })) &&
      answers(`${url}/v1/sys/audit/file`, {
        headers,
        method: 'PUT',
        body: device,
        // With no time limit, since a second try would find the path taken.
        signal: site.signal,
      }),
  });
  return { url, token, auditLog };
}

async function startConsul(site: Site): Promise<Server> {
  const ports = { http: await freePort(), server: await freePort(), serf_lan: await freePort() };
  const url = localUrl(ports.http);
  const token = randomUUID();
  const off = -1;
  const config = {
    node_name: 'local',
    bind_addr: loopback,
    client_addr: loopback,
    ports: { ...ports, serf_wan: off, dns: off, grpc: off },
    connect: { enabled: false },
    disable_update_check: true,
    log_level: 'info',
    acl: { enabled: true, default_policy: 'allow', tokens: { master: token } },
  };
  const file = await site.workspace.write('consul.json', JSON.stringify(config));
  await launchProgram(site, {
    name: 'consul',
    command: 'consul',
    args: ['agent', '-dev', `-config-file=${file}`],
    // The token is known only once there is a leader, and that has set up the ACLs.
    isReady: () => answers(`${url}/v1/acl/token/self`, { headers: { 'X-Consul-Token': token } }),
  });
  return { url, token };
}
