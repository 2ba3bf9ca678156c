// The cell's side of listing-relay.ts.
import { SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { SSMClient } from '@aws-sdk/client-ssm';
import type { Cluster } from '../../shared/unstable.ts';
import { systemClock } from '../../shared/util/system.ts';
import { isForbidden } from '../grants.ts';
import { accountOf, parameterName } from './addresses.ts';
import { keyGuard } from './grants.ts';
import { ListingPage, ListingRequest } from './listing-relay.ts';
import { parameterNames } from './parameter-listing.ts';
import { secretNames } from './secret-listing.ts';
import { Sessions } from './sessions.ts';
import { listingNamespace } from './statements.ts';

const sessions = new Sessions(systemClock);

/** The next page that has a name which the namespace is granted, with those names only. */
export async function listGranted(
  cluster: Cluster,
  request: unknown,
  signal: AbortSignal,
): Promise<ListingPage> {
  const { service, region, namespace, ...query } = ListingRequest.parse(request);
  const guard = keyGuard({ cluster, namespace });
  guard.service(service, region);
  const isGranted = ({ Name = '' }: ListingPage['entries'][number]): boolean => {
    const name = service === 'ParameterStore' ? parameterName(Name) : Name;
    try {
      guard.key({ service, region, name, account: accountOf(cluster.readerRoleArn) });
      return true;
    } catch (error) {
      if (isForbidden(error)) return false;
      throw error;
    }
  };
  const session = await sessions.reader({ cluster, namespace: listingNamespace });
  const list =
    service === 'ParameterStore'
      ? parameterNames(session.client(SSMClient, region))
      : secretNames(session.client(SecretsManagerClient, region));

  // An empty page with a token would tell that other names match.
  for (let { token } = query; ;) {
    const page = await list({ ...query, token }, signal);
    const entries = page.entries.filter(isGranted);
    token = page.NextToken;
    if (entries.length > 0 || !token) return ListingPage.parse({ entries, NextToken: token });
  }
}
