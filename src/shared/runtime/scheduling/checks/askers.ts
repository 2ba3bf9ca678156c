import { TerminalError } from '../../../kit/errors.ts';
import type { Source } from '../../../kit/source.ts';
import { KubeError } from '../../../kube/errors.ts';
import type { Live } from '../../../kube/objects.ts';
import { untilAborted } from '../../../util/waiting.ts';
import type { Batch } from '../../batch.ts';
import { keyId, type Check } from '../../dependencies/records.ts';
import { storeIdOf } from '../../dependencies/source-reads.ts';
import { sourceTopic } from '../../dependencies/topics.ts';
import { isNoLongerServed } from '../../namespace-scope.ts';
import type { Host } from '../../ports.ts';
import { ReconcileContext } from '../../reconcile/context.ts';
import { Run } from '../../reconcile/run.ts';

/** A way to open a store: through one backend, as the readers in one namespace do. */
export type Way = Pick<Check, 'checker' | 'namespace'>;

export interface Asker extends Way {
  /** It rejects if the store could not be opened, which fails the check. */
  source: Promise<Source<unknown>>;
}

export const wayId = ({ checker, namespace = '' }: Way): string => `${keyId(checker)}#${namespace}`;

/** Opens a round's store as few times as the grants allow, however many backends lead to it. */
export class Askers {
  readonly #batch: Batch;
  readonly #opened = new Map<string, Promise<Asker | undefined>>();
  #last: Asker | undefined;

  constructor(batch: Batch) {
    this.#batch = batch;
  }

  /**
   * The asker of the check before, if it may read this key too. Otherwise the first of the ways that may.
   * Nothing if the grant, the credential or the backend is gone.
   */
  async for(check: Check, ways: readonly Way[]): Promise<Asker | undefined> {
    const { host } = this.#batch;
    if (this.#last && (await mayAsk(host, this.#last, check)) === true) return this.#last;
    let failing: Asker | undefined;
    for (const way of ways) {
      const opening = this.#opened.get(wayId(way)) ?? this.#open(way);
      this.#opened.set(wayId(way), opening);
      const asker = await opening;
      const may = asker && (await mayAsk(host, asker, check));
      if (may === true) return (this.#last = asker);
      if (may === 'unknown') failing ??= asker;
    }
    return failing;
  }

  /** Throws if the API server does not give the checker. */
  async #open({ checker: key, namespace }: Way): Promise<Asker | undefined> {
    const { host, clusters, app, kube, deadline } = this.#batch;
    const controller = app.controllers.find(({ name }) => name === key.controller);
    const open = controller?.openSource?.bind(controller);
    if (!controller || !open) return undefined;
    const live = await kube.get(controller.kind, key.object).catch(async (error: unknown) => {
      if (await isNoLongerServed(host, key.object.namespace, error)) return undefined;
      throw error instanceof KubeError ? error : KubeError.unanswered('open a backend', error);
    });
    if (!live) return undefined;
    const run = new Run({ host, clusters, app, controller, key, kube, deadline });
    const object = (): Live => controller.kind.parse(live);
    const source = untilAborted(deadline.checks, async () =>
      open(object(), namespace, new ReconcileContext(run, [])),
    );
    await Promise.allSettled([source]);
    return { checker: key, namespace, source };
  }
}

async function mayAsk(host: Host, asker: Asker, check: Check): Promise<boolean | 'unknown'> {
  try {
    const source = await asker.source;
    const isSameStore = storeIdOf(host, source, asker.checker) === check.store;
    return isSameStore && sourceTopic(source.locate(check.ref)) === check.topic;
  } catch (error) {
    return error instanceof TerminalError ? false : 'unknown';
  }
}
