import type { Envelope } from '../../shared/messages/queues.ts';
import type { Clock } from '../../shared/util/system.ts';
import type { Delivery, QueueSettings } from '../cell/queues.ts';

interface Message extends Pick<Envelope, 'body' | 'groupId'> {
  id: string;
  sentAt: number;
  receiveCount: number;
  /** Set while it is delayed or in flight. It cancels the timer that would show it. */
  hidden?: () => void;
}

/** As in SQS. */
const deduplicationSeconds = 300;

/** An SQS queue, FIFO or standard, with its redrive policy. */
export class MemoryQueue {
  readonly arn: string;
  readonly deadLetters: string[] = [];
  /** Called whenever a message may have become visible. */
  onWork: () => void = () => undefined;
  readonly #settings: QueueSettings;
  readonly #clock: Clock;
  /** When each deduplication id may come again, the earliest first. */
  readonly #accepted = new Map<string, number>();
  readonly #messages = new Map<string, Message>();
  /** In order. A FIFO queue's hidden messages keep their place. */
  readonly #line = new Set<Message>();
  /** How many of each group's messages are hidden. */
  readonly #busy = new Map<string | undefined, number>();
  #ids = 0;

  constructor(arn: string, settings: QueueSettings, clock: Clock) {
    this.arn = arn;
    this.#settings = settings;
    this.#clock = clock;
  }

  /** The messages that are waiting or being handled. Those with a delay still to run do not count. */
  get depth(): number {
    return this.#settings.fifo
      ? this.#messages.size
      : this.#messages.values().reduce((sum, each) => sum + Number(!isDelayed(each)), 0);
  }

  send(envelope: Envelope): void {
    if (this.#isDuplicate(envelope)) return;
    const { body, groupId, delaySeconds = 0 } = envelope;
    const id = `${this.arn}-${++this.#ids}`;
    const message = { id, body, groupId, sentAt: this.#clock.now(), receiveCount: 0 };
    this.#messages.set(id, message);
    this.#line.add(message);
    this.#hide(message, delaySeconds);
  }

  /** One message in flight holds up its group. */
  receive(most: number): Delivery[] {
    const { maxReceiveCount, visibilitySeconds } = this.#settings;
    const batch: Message[] = [];
    for (const message of this.#line) {
      if (batch.length === most) break;
      if (this.#busy.has(message.groupId)) continue;
      if (message.receiveCount < maxReceiveCount) batch.push(message);
      else {
        this.deadLetters.push(message.body);
        this.#remove(message);
      }
    }
    return batch.map((message) => {
      const { id, body, groupId, sentAt } = message;
      const receiveCount = ++message.receiveCount;
      this.#hide(message, visibilitySeconds);
      const receipt = `${id}/${receiveCount}`;
      return { id, body, groupId, sentAt, receiveCount, receipt, queueArn: this.arn };
    });
  }

  /** Only the latest receipt works. */
  delete(receipt: string): void {
    const message = this.#find(receipt);
    if (message) this.#remove(message);
    this.onWork();
  }

  redeliver(receipt: string, seconds: number): void {
    const message = this.#find(receipt);
    if (message) this.#hide(message, seconds);
  }

  /** Drops every message, and so ends all its timers. */
  purge(): void {
    for (const message of this.#messages.values()) this.#remove(message);
  }

  #isDuplicate({ groupId, deduplicationId }: Envelope): boolean {
    if (!this.#settings.fifo || deduplicationId === undefined) return false;
    const now = this.#clock.now();
    for (const [id, until] of this.#accepted) {
      if (until > now) break;
      this.#accepted.delete(id);
    }
    const id = [groupId, deduplicationId].join();
    if (this.#accepted.has(id)) return true;
    this.#accepted.set(id, now + deduplicationSeconds * 1000);
    return false;
  }

  #find(receipt: string): Message | undefined {
    const slash = receipt.lastIndexOf('/');
    const message = this.#messages.get(receipt.slice(0, slash));
    return message?.receiveCount === Number(receipt.slice(slash + 1)) ? message : undefined;
  }

  #remove(message: Message): void {
    this.#show(message);
    this.#line.delete(message);
    this.#messages.delete(message.id);
  }

  #hide(message: Message, seconds: number): void {
    this.#show(message);
    if (seconds <= 0) {
      this.#announce();
      return;
    }
    if (this.#settings.fifo) this.#count(message, 1);
    else this.#line.delete(message);
    message.hidden = this.#clock.after(Math.round(seconds * 1000), () => {
      this.#show(message);
      this.#announce();
    });
  }

  /** Not at once, so that the messages which become visible together are received together. */
  #announce(): void {
    this.#clock.after(0, () => this.onWork());
  }

  #show(message: Message): void {
    if (!message.hidden) return;
    message.hidden();
    message.hidden = undefined;
    if (this.#settings.fifo) this.#count(message, -1);
    else this.#line.add(message);
  }

  #count({ groupId }: Message, change: number): void {
    const count = (this.#busy.get(groupId) ?? 0) + change;
    if (count > 0) this.#busy.set(groupId, count);
    else this.#busy.delete(groupId);
  }
}

const isDelayed = ({ hidden, receiveCount }: Message): boolean => !!hidden && receiveCount === 0;
