// Takes a stack back to how it started, which costs a fraction of a new one.
import { paginateScan } from '@aws-sdk/lib-dynamodb';
import { tables } from '../../src/local/aws/resources.ts';
import { chunks } from '../../src/shared/util/chunks.ts';
import { cellParameter } from '../../src/tools/build/cell-description.ts';

async function etcd({ clusters: [{ etcdUrl }] }, method, request) {
  const body = JSON.stringify(request);
  const response = await fetch(`${etcdUrl}/v3/kv/${method}`, { method: 'POST', body });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

const everything = { key: btoa('/'), range_end: btoa('0'), keys_only: true };

export async function revisionOf(stack) {
  return Number((await etcd(stack, 'range', { ...everything, limit: 1 })).header.revision);
}

/** In etcd itself, so that no finalizer and no controller has a say. */
export async function deleteObjectsAfter(stack, revision) {
  const request = { ...everything, min_create_revision: revision + 1 };
  const { kvs = [] } = await etcd(stack, 'range', request);
  for (const some of chunks(kvs, 100))
    await etcd(stack, 'txn', {
      success: some.map(({ key }) => ({ request_delete_range: { key } })),
    });
}

export async function rowsOf(dynamo, TableName) {
  const pages = await Array.fromAsync(paginateScan({ client: dynamo }, { TableName }));
  return pages.flatMap(({ Items }) => Items);
}

export async function emptyTable(dynamo, table) {
  for (const rows of chunks(await rowsOf(dynamo, table), 25)) {
    const deletions = rows.map(({ pk, sk }) => ({ DeleteRequest: { Key: { pk, sk } } }));
    await dynamo.batchWrite({ RequestItems: { [table]: deletions } });
  }
}

/** Returns what puts AWS back as it is now. Nothing may be calling it then. */
export async function snapshotOfAws({ stack, secrets, parameters, sqs, dynamo }) {
  const entries = await rowsOf(dynamo, tables.registryTable);
  const kubeconfigs = await Promise.all(
    entries.flatMap(({ access: { secretId: SecretId } }) =>
      SecretId ? secrets.getSecretValue({ SecretId }) : [],
    ),
  );
  const { Parameter: cell } = await parameters.getParameter({ Name: cellParameter('local') });
  const queues = [stack.notifyQueue, ...stack.clusters.map(({ queue }) => queue)];
  return async () => {
    await fetch(`${stack.front.url}/moto-api/reset`, { method: 'POST' });
    for (const { Name, SecretString } of kubeconfigs)
      await secrets.createSecret({ Name, SecretString });
    await parameters.putParameter({ Name: cell.Name, Value: cell.Value, Type: cell.Type });
    for (const table of Object.values(tables)) await emptyTable(dynamo, table);
    for (const Item of entries) await dynamo.put({ TableName: tables.registryTable, Item });
    for (const QueueUrl of queues.flatMap(({ url, deadLetterUrl }) => [url, deadLetterUrl]))
      await sqs.purgeQueue({ QueueUrl });
  };
}
