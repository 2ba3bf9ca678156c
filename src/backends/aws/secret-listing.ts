import {
  ListSecretsCommand,
  type SecretListEntry,
  type SecretsManagerClient,
} from '@aws-sdk/client-secrets-manager';
import { chunks } from '../../shared/host/chunks.ts';

const pageSize = 100;
const maxFilterValues = 10;
/** Below this, a listing that has to be confirmed saves no call. */
const fewestWorthListing = 3;

/**
 * Finds what it cheaply can of the named secrets, spending at most a call for every ten. What it
 * returns may be minutes old, and what it leaves out may exist.
 */
export async function listSecrets(
  client: SecretsManagerClient,
  names: readonly string[],
  abortSignal: AbortSignal,
): Promise<Map<string, SecretListEntry>> {
  const found = new Map<string, SecretListEntry>();

  async function listBatch(batch: string[]): Promise<void> {
    const Filters = filtersFor(batch);
    let NextToken: string | undefined;
    for (let pages = Math.ceil(batch.length / 10); pages > 0; pages--) {
      const command = new ListSecretsCommand({ Filters, MaxResults: pageSize, NextToken });
      const page = await client.send(command, { abortSignal });
      for (const entry of page.SecretList ?? []) found.set(entry.Name ?? '', entry);
      NextToken = page.NextToken;
      if (NextToken === undefined || batch.every((name) => found.has(name))) return;
    }
  }

  const batches = chunks([...new Set(names)].sort(), pageSize);
  for (const batch of batches) if (batch.length >= fewestWorthListing) await listBatch(batch);
  return found;
}

/** Name filters match by prefix, and neighbours in sorted order share long ones. */
function filtersFor(sorted: string[]): [{ Key: 'name'; Values: string[] }] | undefined {
  const prefixes = chunks(sorted, Math.ceil(sorted.length / maxFilterValues)).map(commonPrefix);
  // A leading ! negates a filter.
  const usable = prefixes.every((prefix) => /^[^!]/.test(prefix));
  return usable ? [{ Key: 'name', Values: [...new Set(prefixes)] }] : undefined;
}

function commonPrefix(sorted: string[]): string {
  const first = sorted.at(0) ?? '';
  const last = sorted.at(-1) ?? '';
  let length = 0;
  while (length < first.length && first[length] === last[length]) length++;
  return first.slice(0, length);
}
