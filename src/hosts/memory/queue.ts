import type { Envelope } from '../../shared/messages/queues.ts';
import type { Clock } from '../../shared/util/system.ts';
import type { Delivery, QueueSettings } from '../cell/queues.ts';

interface Message extends Envelope {
  id: string;
  sentAt: number;
  visibleAt: number;
  receiveCount: number;
}

const deduplicationMs = 5 * 60_000;

/** An SQS queue, FIFO or standard, with its redrive policy. */
export class MemoryQueue {
  readonly arn: string;
  readonly deadLetters: string[] = [];
  /** Called whenever a message may have become visible. */
  onWork: () => void = () => undefined;
  readonly #settings: QueueSettings;
  readonly #clock: Clock;
  readonly #accepted = new Map<string, number>();
  #messages: Message[] = [];
  #ids = 0;

  constructor(arn: string, settings: QueueSettings, clock: Clock) {
    this.arn = arn;
    this.#settings = settings;
    this.#clock = clock;
  }

  send(envelope: Envelope): void {
    const { groupId, deduplicationId, delaySeconds = 0 } = envelope;
    if (this.#settings.fifo) {
      const id = [groupId, deduplicationId].join();
      if (this.#clock.now() < (this.#accepted.get(id) ?? -Infinity) + deduplicationMs) return;
      this.#accepted.set(id, this.#clock.now());
    }
    const message = {
      ...envelope,
      id: `${this.arn}-${++this.#ids}`,
      sentAt: this.#clock.now(),
      visibleAt: 0,
      receiveCount: 0,
    };
    this.#messages.push(message);
    this.#hide(message, delaySeconds);
  }

  /** One message in flight holds up its group. */
  receive(most: number): Delivery[] {
    const { fifo, maxReceiveCount, visibilitySeconds } = this.#settings;
    const isVisible = ({ visibleAt }: Message): boolean => visibleAt <= this.#clock.now();
    const spent = this.#messages.filter(
      (each) => isVisible(each) && each.receiveCount === maxReceiveCount,
    );
    this.deadLetters.push(...spent.map(({ body }) => body));
    this.#messages = this.#messages.filter((each) => !spent.includes(each));

    const busy = new Set(
      this.#messages.filter((each) => fifo && !isVisible(each)).map(({ groupId }) => groupId),
    );
    const batch = this.#messages
      .filter((each) => isVisible(each) && !busy.has(each.groupId))
      .slice(0, most);
    return batch.map((message) => {
      const { id, body, groupId, sentAt } = message;
      const receiveCount = ++message.receiveCount;
      this.#hide(message, visibilitySeconds);
      return {
        id,
        body,
        groupId,
        sentAt,
        receiveCount,
        receipt: `${id}/${receiveCount}`,
        queueArn: this.arn,
      };
    });
  }

  /** Only the latest receipt works. */
  delete(receipt: string): void {
    const message = this.#find(receipt);
    this.#messages = this.#messages.filter((each) => each !== message);
    this.onWork();
  }

  redeliver(receipt: string, seconds: number): void {
    const message = this.#find(receipt);
    if (message) this.#hide(message, seconds);
  }

  #find(receipt: string): Message | undefined {
    return this.#messages.find(({ id, receiveCount }) => `${id}/${receiveCount}` === receipt);
  }

  #hide(message: Message, seconds: number): void {
    const ms = Math.round(seconds * 1000);
    message.visibleAt = this.#clock.now() + ms;
    this.#clock.after(ms, () => this.onWork());
  }
}
