// The sources that a cluster's worker reads. It hears of no others, so it learns no name from another cluster.
import * as z from 'zod';
import { FanOutRequest } from '../../shared/messages/fan-out-request.ts';
import type { Collection, Host } from '../../shared/runtime/ports.ts';

export const Subscription = z.object({});

/** It has one record, named `worker`, or none. */
const subscriptionsTo = ({ derived }: Host, topic: string): Collection<object> =>
  derived.collection(Subscription, 'subscriptions', topic);

export const subscribe = (host: Host, topic: string): Promise<void> =>
  subscriptionsTo(host, topic).put('worker', {});

export async function isSubscribed(host: Host, topic: string): Promise<boolean> {
  return (await subscriptionsTo(host, topic).all()).size > 0;
}

export async function passToWorker(host: Host, request: FanOutRequest): Promise<void> {
  if (await isSubscribed(host, request.topic))
    await host.queue.add([{ v: 1, type: 'fan-out', ...FanOutRequest.parse(request) }]);
}
