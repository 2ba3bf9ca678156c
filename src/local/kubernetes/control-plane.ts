import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { crdsOf } from '../../build/crds.ts';
import { rbacOf, type Installation } from '../../build/rbac.ts';
import { httpsTransport, type Transport } from '../../shared/kube/transport.ts';
import type { App } from '../../shared/runtime/app.ts';
import { Program } from '../program.ts';
import { freePort, localUrl, loopback, type Site } from '../site.ts';
import { run } from '../tools.ts';
import { kubeconfigOf, type Certificate, type Login } from './credentials.ts';

export const installation: Installation = {
  name: 'outrigger',
  namespace: 'outrigger-system',
  subjects: {
    watcher: { kind: 'User', name: 'outrigger-watcher' },
    functions: { kind: 'User', name: 'outrigger-functions' },
  },
};

export interface ControlPlane {
  name: string;
  logins: Record<'admin' | 'watcher' | 'functions', Login>;
  /** As the administrator. */
  transport: Transport;
  /** A JSON line for each write that the functions asked for. */
  auditLog: string;
}

export interface Shared {
  etcdUrl: string;
  certificate: Certificate;
  app: App;
}

const auditPolicy = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['RequestReceived'],
  rules: [
    {
      level: 'Metadata',
      users: [installation.subjects.functions.name],
      verbs: ['create', 'update', 'patch', 'delete'],
    },
  ],
};

/** Starts a cluster that has the app's CRDs and RBAC, and no nodes. */
export async function startControlPlane(
  site: Site,
  name: string,
  shared: Shared,
): Promise<ControlPlane> {
  const plane = await startApiServer(site, name, shared);
  const kubeconfig = await site.workspace.write(
    `${name}-admin.yaml`,
    kubeconfigOf([plane.logins.admin]),
  );
  // The garbage collector is slow to find CRDs that arrive after it has started.
  await install(site, name, kubeconfig, shared.app);
  await site.launch(
    new Program(site, {
      name: `controller-manager-${name}`,
      command: join(site.tools, 'kube-controller-manager'),
      args: [
        `--kubeconfig=${kubeconfig}`,
        '--leader-elect=false',
        `--bind-address=${loopback}`,
        '--secure-port=0',
        '--controllers=garbagecollector,namespace,serviceaccount,clusterrole-aggregation,deployment',
      ],
      isReady: () => serves(plane.transport, '/api/v1/namespaces/default/serviceaccounts/default'),
    }),
  );
  return plane;
}

async function startApiServer(site: Site, name: string, shared: Shared): Promise<ControlPlane> {
  const { workspace } = site;
  const { certFile, keyFile, pem: ca } = shared.certificate;
  const port = await freePort();
  const server = localUrl(port, 'https');
  const login = (): Login => ({ name, server, ca, token: randomUUID() });
  const logins = { admin: login(), watcher: login(), functions: login() };
  const { watcher, functions } = installation.subjects;
  const tokens = [
    `${logins.admin.token},admin,admin,system:masters`,
    `${logins.watcher.token},${watcher.name},watcher`,
    `${logins.functions.token},${functions.name},functions`,
  ];
  const transport = httpsTransport(() =>
    Promise.resolve({ server, tls: { ca }, token: logins.admin.token }),
  );
  const auditLog = workspace.logOf(`audit-${name}`);
  await site.launch(
    new Program(site, {
      name: `apiserver-${name}`,
      command: join(site.tools, 'kube-apiserver'),
      args: [
        `--etcd-servers=${shared.etcdUrl}`,
        `--etcd-prefix=/${name}`,
        `--bind-address=${loopback}`,
        `--advertise-address=${loopback}`,
        `--secure-port=${port}`,
        '--endpoint-reconciler-type=none',
        `--tls-cert-file=${certFile}`,
        `--tls-private-key-file=${keyFile}`,
        '--authorization-mode=RBAC',
        '--enable-admission-plugins=OwnerReferencesPermissionEnforcement',
        `--token-auth-file=${await workspace.write(`${name}-tokens.csv`, tokens.join('\n'))}`,
        `--service-account-issuer=${server}`,
        `--service-account-key-file=${certFile}`,
        `--service-account-signing-key-file=${keyFile}`,
        '--service-cluster-ip-range=10.0.0.0/24',
        `--audit-policy-file=${await workspace.write(`${name}-audit.json`, JSON.stringify(auditPolicy))}`,
        `--audit-log-path=${auditLog}`,
      ],
      isReady: () => serves(transport, '/readyz'),
    }),
  );
  return { name, logins, transport, auditLog };
}

async function install(site: Site, name: string, kubeconfig: string, app: App): Promise<void> {
  const { workspace, tools, signal } = site;
  const namespace = {
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name: installation.namespace },
  };
  const items = [namespace, ...crdsOf(app), ...rbacOf(app, installation)];
  const list = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
  const file = await workspace.write(`${name}-install.json`, list);
  const env = { KUBECONFIG: kubeconfig, HOME: workspace.state };
  for (const args of [
    ['apply', '--server-side', '--validate=false', '--filename', file],
    [
      'wait',
      'crd',
      '--all',
      '--for=jsonpath={.status.conditions[?(@.type=="Established")].status}=True',
    ],
  ]) {
    await run(join(tools, 'kubectl'), args, { env, signal });
  }
}

async function serves(transport: Transport, path: string): Promise<boolean> {
  const { status, body } = await transport(
    { method: 'GET', path, headers: {} },
    AbortSignal.timeout(2000),
  );
  await text(body);
  return status === 200;
}
