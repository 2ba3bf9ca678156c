import * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import { Cluster } from '../../kit/cluster.ts';
import type { AnyController, AnyOutcome } from '../../kit/controller.ts';
import { readableKinds } from '../../kit/declarations.ts';
import { StandardStatus } from '../../kit/define-kind.ts';
import { TerminalError } from '../../kit/errors.ts';
import { Namespace } from '../../kube/built-in.ts';
import { sameKind } from '../../kube/kind.ts';
import { clipped, succeeded, type Result } from '../result.ts';

/** Ten years: a longer time means never, and would overflow a date. */
export const longestDelaySeconds = 315_360_000;

const Explanation = z.object({ reason: z.string().min(1), message: z.string() });
const Texts = z.record(z.string(), z.string());

const Child = z.looseObject({
  apiVersion: z.string(),
  kind: z.string(),
  metadata: z.looseObject({
    name: z.string(),
    namespace: z.string().optional(),
    labels: Texts.optional(),
    annotations: Texts.optional(),
  }),
});

const Adoption = z.strictObject({
  uid: z.string(),
  from: z.string().optional(),
  fieldManagers: z.array(z.string()).optional(),
});

const Selector = z.union([
  z.string(),
  z.strictObject({
    matchLabels: Texts.optional(),
    matchExpressions: z
      .array(
        z.object({ key: z.string(), operator: z.string(), values: z.array(z.string()).optional() }),
      )
      .optional(),
  }),
]);

const Share = z.strictObject({
  cluster: Cluster.shape.name,
  children: z.array(Child),
  namespaces: Selector.optional(),
  expiresAt: z.number().optional(),
});

const Outcome = z.strictObject({
  remote: z.array(Share).optional(),
  children: z.array(Child).nullish(),
  patches: z.array(Child).nullish(),
  adopt: z.array(Adoption).optional(),
  redactKeys: z.boolean().optional(),
  status: z.looseObject({}).optional(),
  ready: Explanation.optional(),
  pending: Explanation.optional(),
  stalled: Explanation.optional(),
  after: z.number().optional(),
});

const strictSchemas = new WeakMap<z.ZodObject, z.ZodType>();

/** What a controller returned, as it would go over the wire. Its types may not have been checked. */
export function checkedOutcome(controller: AnyController, returned: unknown): AnyOutcome {
  const { status, ...rest } = checked(Outcome, asJson(returned), []);
  const lists = [
    ['children', controller.owns],
    ['patches', controller.patches],
  ] as const;
  const [forgotten] =
    lists.find(([list, kinds]) => kinds?.length && rest[list] === undefined) ?? [];
  if (forgotten) throw invalid(`has no \`${forgotten}\`. To have none, return an empty list`);
  checkRemote(controller, rest.remote);
  const { definition } = controller.kind;
  const reserved = definition ? Object.keys(StandardStatus.shape) : ['conditions'];
  const fields = Object.fromEntries(
    Object.entries(status ?? {}).filter(([field]) => !reserved.includes(field)),
  );
  if (definition) checked(strict(definition.status), fields, ['status']);
  else if (controller.condition === undefined && Object.keys(fields).length > 0) {
    throw invalid('has a status, which needs a `condition` on a kind that the app does not define');
  }
  const after = rest.after === undefined ? undefined : Math.min(rest.after, longestDelaySeconds);
  return { ...rest, status: fields, after };
}

function checkRemote(controller: AnyController, remote: AnyOutcome['remote']): void {
  if (remote && !controller.hub) throw invalid('has `remote`, which needs `hub`');
  const watchesNamespaces = (): boolean =>
    readableKinds(controller).some((kind) => sameKind(kind, Namespace));
  if (remote?.some(({ namespaces }) => namespaces !== undefined) && !watchesNamespaces())
    throw invalid('picks `namespaces`, which needs Namespace under `reads`');
  for (const [cluster, shares] of Map.groupBy(remote ?? [], (share) => share.cluster))
    if (new Set(shares.map(({ expiresAt }) => expiresAt)).size > 1)
      throw invalid(`has more than one \`expiresAt\` for ${cluster}`);
}

/** A new schema is compiled at its first use, which costs more than the rest of the check. */
function strict(schema: z.ZodObject): z.ZodType {
  const made = strictSchemas.get(schema) ?? schema.strict();
  strictSchemas.set(schema, made);
  return made;
}

export function resultOfOutcome({ stalled, pending, ready }: AnyOutcome): Result {
  if (stalled) return clipped({ state: 'stalled', ...stalled });
  return clipped(pending ? { state: 'progressing', ...pending } : { ...succeeded, ...ready });
}

function asJson(value: unknown): unknown {
  try {
    return JSON.parse(JSON.stringify(value ?? null));
  } catch {
    throw invalid('is not JSON: it holds a cycle or a bigint');
  }
}

/** The messages of zod name types and limits, never the value. */
function checked<T>(schema: z.ZodType<T>, value: unknown, at: string[]): T {
  const { success, data, error } = schema.safeParse(value);
  if (success) return data;
  const faults = error.issues.map(({ path, message }) =>
    [toDotPath([...at, ...path]), message].filter(Boolean).join(': '),
  );
  throw invalid(`is invalid. ${faults.join('; ')}`);
}

function invalid(fault: string): TerminalError {
  return new TerminalError('InvalidOutcome', `What the controller returned ${fault}.`);
}
