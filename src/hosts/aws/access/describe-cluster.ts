import { DescribeClusterCommand, EKSClient } from '@aws-sdk/client-eks';
import { awsClientOptions, type Caller } from '../../../shared/util/aws-client.ts';
import { codedError } from '../../../shared/util/errors.ts';
import type { Endpoint } from './endpoints.ts';

export async function describeCluster(name: string, caller: Caller): Promise<Endpoint> {
  const eks = new EKSClient({ ...awsClientOptions, ...caller });
  const { cluster } = await eks.send(new DescribeClusterCommand({ name }));
  const ca = cluster?.certificateAuthority?.data;
  if (!cluster?.endpoint || !ca) throw codedError('NoEndpointYet', 'The cluster has no endpoint');
  return { server: cluster.endpoint, ca: Buffer.from(ca, 'base64').toString() };
}
