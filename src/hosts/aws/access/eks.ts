import { STSClient } from '@aws-sdk/client-sts';
import { SignatureV4 } from '@smithy/signature-v4';
import { awsClientOptions, type Caller } from '../../../shared/util/aws-client.ts';
import type { Connection } from '../../../shared/kube/transport.ts';
import type { Cell } from '../../cell/cell.ts';
import { endpointOf } from './endpoints.ts';

interface EksCluster {
  roleArn: string;
  clusterName: string;
  /** How old a description of it will do. */
  maxAgeMs: number;
}

/** Each connection has a new token. */
export async function connectToEks(
  cell: Pick<Cell, 'ledgerTable' | 'clock'>,
  { roleArn, clusterName, maxAgeMs }: EksCluster,
  caller: Caller,
): Promise<Connection> {
  const id = `${roleArn} ${caller.region} ${clusterName}`;
  // Most processes find the endpoint in the ledger, and never load the client of EKS.
  const { server, ca } = await endpointOf(cell, id, maxAgeMs, async () =>
    (await import('./describe-cluster.ts')).describeCluster(clusterName, caller),
  );
  const now = new Date(cell.clock.now());
  return { server, tls: { ca }, token: await token(clusterName, caller, now) };
}

/** A signed call to STS, which we never make: the cluster does, to learn who signed it. */
async function token(clusterName: string, caller: Caller, signingDate: Date): Promise<string> {
  const { config } = new STSClient({ ...awsClientOptions, ...caller });
  const { url } = config.endpointProvider({ Region: caller.region });
  const signer = new SignatureV4({ ...caller, service: 'sts', sha256: config.sha256 });
  const request = {
    method: 'GET',
    protocol: url.protocol,
    hostname: url.hostname,
    path: '/',
    query: { Action: 'GetCallerIdentity', Version: '2011-06-15' },
    headers: { host: url.host, 'x-k8s-aws-id': clusterName },
  };
  // The signer's default of an hour is refused. Whatever this says, the token lasts 15 minutes.
  const { query = {} } = await signer.presign(request, { signingDate, expiresIn: 60 });
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, String(value));
  return `k8s-aws-v1.${Buffer.from(url.href).toString('base64url')}`;
}
