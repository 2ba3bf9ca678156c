// With no queue, commands leave their messages in a ConfigMap, and find the answers there.
import * as z from 'zod';
import type { KubeClient } from '../../shared/kube/client.ts';
import type { ObjectRef } from '../../shared/kube/objects.ts';
import { ClusterMessage } from '../../shared/messages/cluster-message.ts';
import { jsonOf } from '../../shared/util/json.ts';
import type { System } from '../../shared/util/system.ts';
import { MirrorMap } from '../mirror/config-map.ts';

const StoredAnswer = z.object({ at: z.number(), record: z.unknown() });

/** A command looks for its answer every second. */
const answerLifeMs = 120_000;

export class Requests {
  readonly map: MirrorMap;
  readonly #system: Pick<System, 'clock' | 'random'>;

  constructor(kube: KubeClient, lease: ObjectRef, system: Pick<System, 'clock' | 'random'>) {
    this.map = new MirrorMap(kube, lease, 'requests');
    this.#system = system;
  }

  async send(messages: readonly ClusterMessage[]): Promise<void> {
    await this.map.set({ [`request.${this.#system.random.id()}`]: JSON.stringify(messages) });
  }

  /** Has the waiting messages handled, and then removes them and old answers. It makes the ConfigMap if that is missing. */
  async take(handle: (messages: ClusterMessage[]) => Promise<void>): Promise<void> {
    const data = await this.map.read();
    if (!data) return this.map.change(() => ({}));
    const { requests = [], answers = [] } = Object.groupBy(Object.entries(data), ([key]) =>
      key.startsWith('request.') ? 'requests' : 'answers',
    );
    const messagesIn = (text = ''): ClusterMessage[] =>
      z.array(ClusterMessage).safeParse(jsonOf(text)).data ?? [];
    if (requests.length > 0) await handle(requests.flatMap(([, text]) => messagesIn(text)));
    const isOld = (text = ''): boolean =>
      (StoredAnswer.safeParse(jsonOf(text)).data?.at ?? 0) <
      this.#system.clock.now() - answerLifeMs;
    const done = [...requests, ...answers.filter(([, text]) => isOld(text))];
    if (done.length > 0)
      await this.map.set(Object.fromEntries(done.map(([key]) => [key, undefined])));
  }

  async answer(request: string, name: string, record: object): Promise<void> {
    const text = JSON.stringify({ at: this.#system.clock.now(), record });
    await this.map.set({ [`answer.${request}.${name}`]: text });
  }

  async answersTo<T>(request: string, schema: z.ZodType<T>): Promise<T[]> {
    return Object.entries((await this.map.read()) ?? {})
      .filter(([key]) => key.startsWith(`answer.${request}.`))
      .map(([, text = '']) => schema.parse(StoredAnswer.parse(jsonOf(text)).record));
  }
}
