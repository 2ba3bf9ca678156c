import * as z from 'zod';
import type { Clock } from '../../../src/shared/util/system.ts';
import {
  defineKind,
  generatingHandler,
  TerminalError,
  type AnyController,
} from '../../../src/shared/index.ts';
import { ConfigMap, Namespace } from '../../../src/shared/kinds.ts';

export const member = 'member';

/** The label of the member's namespaces that get a copy. */
export const chosen = 'chosen';

/** A hub's object with children in another cluster. The one called `each` is copied to every chosen namespace. */
export const Spread = defineKind({
  apiVersion: 'example.com/v1',
  kind: 'Spread',
  plural: 'spreads',
  spec: z.object({
    input: z.string(),
    children: z.array(z.string()),
    expiresAt: z.number().optional(),
  }),
});

export const spreader = 'spread';

export const spreads = (clock: Clock): AnyController =>
  generatingHandler({
    name: spreader,
    kind: Spread,
    hub: true,
    reads: [Namespace],
    owns: [ConfigMap],
    async handle({ metadata, spec }, ctx) {
      const { expiresAt } = spec;
      const after = expiresAt === undefined ? undefined : (expiresAt - clock.now()) / 1000;
      if (after !== undefined && after <= 0) return { children: [], remote: [] };
      const input = await ctx.get(ConfigMap, { name: spec.input });
      if (!input) throw new TerminalError('NoInput', `Create the ConfigMap ${spec.input}.`);
      const remote = spec.children.map((child) => {
        const name = `${metadata.name}-${child}`;
        const copy: ConfigMap = {
          apiVersion: 'v1',
          kind: 'ConfigMap',
          metadata: { name },
          data: input.data,
        };
        return {
          cluster: member,
          children: [copy],
          expiresAt,
          namespaces: child === 'each' ? chosen : undefined,
        };
      });
      return { children: [], remote, after };
    },
  });
