import * as z from 'zod';

/** `${namespace}*` would let the namespace `a` match the keys of `a-b`. */
const KeyPattern = z
  .string()
  .refine(
    (pattern) =>
      pattern.split('/').every((part) => /^(\$\{cluster\}|\$\{namespace\}|[^$?]*)$/.test(part)),
    'A key pattern may hold *, and ${cluster} or ${namespace} as a whole segment between slashes',
  );

/** What some namespaces of a cluster may read. In a pattern, `*` stands for any characters. */
export const Grant = z.object({
  namespaces: z.array(z.string()),
  accounts: z.array(z.string().regex(/^\d{12}$/)),
  regions: z.array(z.string()),
  secretsManager: z.array(KeyPattern).default([]),
  parameterStore: z.array(KeyPattern).default([]),
});
export type Grant = z.infer<typeof Grant>;

/** What a controller knows of the cluster that its object is in. */
export const Cluster = z.object({
  name: z.string().regex(/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/),
  /** The IAM role through which backends are read for this cluster. */
  readerRoleArn: z.string().regex(/^arn:[a-z-]+:iam::\d{12}:role\/.+$/),
  grants: z.array(Grant),
});
export type Cluster = z.infer<typeof Cluster>;
