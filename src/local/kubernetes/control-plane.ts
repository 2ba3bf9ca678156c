import { randomUUID } from 'node:crypto';
import { httpsTransport, type Transport } from '../../shared/kube/transport.ts';
import { launchProgram } from '../program.ts';
import { freePort } from '../ports.ts';
import { localUrl, loopback, type Site } from '../site.ts';
import { callApi } from './api.ts';
import { kubeconfigOf, type Certificate, type Login } from './credentials.ts';
import { applyCrds, established, installation, type Installable } from './install.ts';

export interface ControlPlane {
  name: string;
  logins: Record<'admin' | 'watcher' | 'controller' | 'functions', Login>;
  /** As the administrator. */
  transport: Transport;
  /** The administrator's. */
  kubeconfig: string;
  certificate: Certificate;
  /** A JSON line for each write that the functions or the controller asked for. */
  auditLog: string;
  etcdUrl: string;
  /** Whether its workloads get Pods. */
  hasNode: boolean;
}

export interface Shared {
  etcdUrl: string;
  certificate: Certificate;
  installs: readonly Installable[];
  watchCache: boolean;
  /** The clusters that have a node. */
  pods: readonly string[];
}

const accountUser = ({ name }: { name: string }): string =>
  `system:serviceaccount:${installation.namespace}:${name}`;

const commonControllers = [
  ...['garbagecollector', 'namespace', 'serviceaccount', 'serviceaccount-token'],
  ...['clusterrole-aggregation', 'deployment'],
];
/** Every Pod mounts the root CA, and waits for it. */
const podControllers = ['replicaset', 'statefulset', 'daemonset', 'job', 'root-ca-cert-publisher'];

const auditPolicy = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['RequestReceived'],
  rules: [
    {
      level: 'Metadata',
      users: [installation.subjects.functions.name, accountUser(installation.subjects.controller)],
      verbs: ['create', 'update', 'patch', 'delete'],
    },
  ],
};

/** Starts an API server that has the other projects' CRDs. */
export async function startControlPlane(
  site: Site,
  name: string,
  shared: Shared,
): Promise<ControlPlane> {
  const plane = await startApiServer(site, name, shared);
  for (const each of shared.installs) {
    await applyCrds(plane.transport, each, site.signal);
    await established(plane.transport, each, site.signal);
  }
  return plane;
}

/** The garbage collector is slow to find CRDs that arrive after it has started, so this comes last. */
export function startControllerManager(site: Site, plane: ControlPlane): Promise<void> {
  const controllers = [...commonControllers, ...(plane.hasNode ? podControllers : [])];
  return launchProgram(site, {
    name: `controller-manager-${plane.name}`,
    command: 'kube-controller-manager',
    args: [
      `--kubeconfig=${plane.kubeconfig}`,
      '--leader-elect=false',
      `--bind-address=${loopback}`,
      '--secure-port=0',
      `--controllers=${controllers.join()}`,
      `--service-account-private-key-file=${plane.certificate.keyFile}`,
      `--root-ca-file=${plane.certificate.certFile}`,
    ],
    isReady: () => serves(plane.transport, '/api/v1/namespaces/default/serviceaccounts/default'),
  });
}

async function startApiServer(site: Site, name: string, shared: Shared): Promise<ControlPlane> {
  const { workspace } = site;
  const { certFile, keyFile, pem: ca } = shared.certificate;
  const port = await freePort();
  const server = localUrl(port, 'https');
  const login = (): Login => ({ name, server, ca, token: randomUUID() });
  const logins = { admin: login(), watcher: login(), controller: login(), functions: login() };
  const { watcher, controller, functions } = installation.subjects;
  const tokens = [
    `${logins.admin.token},admin,admin,system:masters`,
    `${logins.watcher.token},${accountUser(watcher)},watcher`,
    `${logins.controller.token},${accountUser(controller)},controller`,
    `${logins.functions.token},${functions.name},functions`,
  ];
  const transport = httpsTransport(() =>
    Promise.resolve({ server, tls: { ca }, token: logins.admin.token }),
  );
  const auditLog = workspace.logOf(`audit-${name}`);
  await launchProgram(site, {
    name: `apiserver-${name}`,
    command: 'kube-apiserver',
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
      // Without the cache a watch gets no bookmarks, and so could not resume after a compaction.
      ...(shared.watchCache ? [] : ['--watch-cache=false', '--etcd-compaction-interval=0']),
      '--allow-privileged=true',
      '--enable-priority-and-fairness=false',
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
  });
  const kubeconfig = await workspace.write(`${name}-admin.yaml`, kubeconfigOf([logins.admin]));
  const { certificate, etcdUrl } = shared;
  const hasNode = shared.pods.includes(name);
  return { name, logins, transport, kubeconfig, certificate, auditLog, etcdUrl, hasNode };
}

async function serves(transport: Transport, path: string): Promise<boolean> {
  return (await callApi(transport, { method: 'GET', path }, 2000)).status === 200;
}
