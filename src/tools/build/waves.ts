// Waves as a person writes them, and the plan that the registry has for that.
import * as z from 'zod';
import type { Wave, WavePlan } from '../../extensions/rollout-policy/waves/plan.ts';
import { Duration } from '../../hosts/standalone/config.ts';
import { durationSeconds } from '../../shared/util/duration.ts';

export type { WavePlan };

/** As many as one call of DescribeAlarms takes. */
const mostAlarms = 100;

/** An entry holds 400 kB, with its grants and up to 200 kB of overrides, and every batch reads it. */
export const mostPlanBytes = 50_000;

export const notAnArn = "Give the alarm's name, not its ARN";

const AlarmName = z
  .string()
  .min(1, "Give the alarm's name")
  .max(255, "An alarm's name has up to 255 characters")
  .refine((name) => !name.startsWith('arn:'), notAnArn);

const KeyPattern = z
  .string()
  .regex(/^\S+$/, 'Give one key or pattern with no spaces, such as shared/tls/*')
  .refine((key) => !key.startsWith('arn:'), "Give the key's name, not its ARN")
  .refine(
    (key) => !/\$\{(cluster|namespace)\}/.test(key),
    'Waves apply to the whole cell, so ${cluster} and ${namespace} cannot be expanded here. Use *',
  );

const Order = z
  .array(
    z.strictObject({
      clusters: z.array(z.string()).min(1, 'Name a cluster, or leave the wave out'),
      bake: Duration.default('10m'),
      alarms: z
        .array(AlarmName)
        .max(mostAlarms, `Give up to ${mostAlarms} alarms, or a composite alarm of them`)
        .default([]),
    }),
  )
  .superRefine((waves, context) => {
    const seen = new Set<string>();
    for (const name of waves.flatMap(({ clusters }) => clusters)) {
      if (seen.has(name))
        context.addIssue(`The cluster ${JSON.stringify(name)} is named twice in this order`);
      seen.add(name);
    }
  });

export const WavesInput = z.strictObject({
  order: Order,
  exceptions: z
    .array(
      z.strictObject({
        keys: z.array(KeyPattern).min(1, 'Name a key, or leave the exception out'),
        order: Order,
      }),
    )
    .default([]),
  timeout: Duration.refine((text) => durationSeconds(text) > 0, 'Give more than 0').default('10m'),
  autoRollback: z.boolean().default(false),
});

export function wavePlanOf(waves: z.infer<typeof WavesInput>): WavePlan {
  const { order, exceptions, timeout, autoRollback } = waves;
  const orders = [...exceptions, { keys: ['*'], order }].map((each) => ({
    keys: each.keys,
    waves: each.order.map(({ clusters, bake, alarms }) => ({
      clusters,
      bakeSeconds: durationSeconds(bake),
      alarms: [...new Set(alarms)],
    })),
  }));
  return { orders, timeoutSeconds: durationSeconds(timeout), autoRollback };
}

/** Of every order. */
export const wavesIn = (plan: WavePlan | undefined): Wave[] =>
  plan?.orders.flatMap(({ waves }) => waves) ?? [];
