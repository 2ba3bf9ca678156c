import { ExternalBackend } from '../../src/controllers/external/kinds/backend.ts';
import { ExternalSecret } from '../../src/controllers/external/kinds/sync.ts';
import type { Stack } from '../../src/local/stack.ts';
import { finishAll } from '../../src/shared/util/waiting.ts';
import { patienceMs } from '../observer.ts';
import type { Api, Operator } from './contender.ts';

export const ownApi: Api = {
  object: ExternalSecret,
  backend: ExternalBackend,
  backendField: 'backendRef',
};

/** As the local stack runs it, with every setting at its default. */
export function outrigger(stack: Stack): Operator {
  const watchers = stack.clusters.map(({ name }) => `watcher-${name}`);
  const parts = ['reconcile', 'notify', ...watchers].map((name) => stack.component(name));
  const idle = (): Promise<void> => stack.idle(patienceMs);
  return {
    name: 'outrigger',
    api: ownApi,
    idle,
    async start() {
      await finishAll(parts.map((part) => part.start()));
      await idle();
    },
    async stop() {
      await finishAll(parts.map((part) => part.stop()));
    },
    pause: () => stack.component('reconcile').stop(),
    resume: () => stack.component('reconcile').start(),
    following: (_fleet, work) => work(),
  };
}
