import pLimit from 'p-limit';
import * as z from 'zod';
import type { Get } from './api-server.ts';
import { crdApiVersion, CrdDocument, faultOf, type Crd } from './crd.ts';
import { InputError } from './errors.ts';
import { chosenNames, type Choice } from './selection.ts';

const collection = `/apis/${crdApiVersion}/customresourcedefinitions`;
const metadataOnly = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1';

const Listing = z.object({
  items: z.array(z.object({ metadata: z.object({ name: z.string() }) })).nullable(),
});

/** Lists names first, because the schemas of a cluster can run to hundreds of megabytes. */
export async function crdsInCluster(get: Get, choices: readonly Choice[]): Promise<Crd[]> {
  const { items } = Listing.parse(await get(collection, metadataOnly));
  if (!items?.length) throw new InputError('The cluster has no CRDs.');
  const names = items.map(({ metadata }) => metadata.name);
  return pLimit(4).map(chosenNames(names, choices), async (name) => {
    const document = await get(`${collection}/${encodeURIComponent(name)}`);
    const parsed = CrdDocument.safeParse(document);
    if (!parsed.success) throw new InputError(`CRD ${name}: ${faultOf(parsed.error).text}`);
    return { ...parsed.data, origin: 'the cluster', document };
  });
}
