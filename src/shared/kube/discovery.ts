import * as z from 'zod';
import type { KubeClient } from './client.ts';
import { unlessNotFound } from './errors.ts';
import { existingKind, groupOf, type Kind, type Resource } from './kind.ts';

const Resources = z.object({
  resources: z.array(z.object({ name: z.string(), kind: z.string(), namespaced: z.boolean() })),
});

/** Asks the server where it serves a kind. Nothing, if it does not. */
export async function discoverKind(
  kube: KubeClient,
  { apiVersion, kind }: Pick<Resource, 'apiVersion' | 'kind'>,
): Promise<Kind | undefined> {
  if (!/^([a-z\d][a-z\d.-]*\/)?[a-z\d]+$/.test(apiVersion)) return undefined;
  const path = `/${groupOf({ apiVersion }) ? 'apis' : 'api'}/${apiVersion}`;
  const answer = await kube.discover(path, 'application/json').catch(unlessNotFound);
  if (answer === undefined) return undefined;
  const { resources } = Resources.parse(answer);
  const found = resources.find((each) => each.kind === kind && !each.name.includes('/'));
  return (
    found && existingKind({ apiVersion, kind, plural: found.name, namespaced: found.namespaced })
  );
}
