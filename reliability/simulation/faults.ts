import type { Clock } from '../../src/shared/util/system.ts';
import type { Chance } from './chance.ts';

export const services = ['kube', 'ledger', 'queue', 'backend'] as const;
export type Service = (typeof services)[number];

/** What can happen to a call: it fails, its answer is lost, or either half of it is slow. */
const ofCalls = services.flatMap((service) =>
  (['fails', 'loses answers', 'answers late', 'acts late'] as const).map(
    (how) => `${service} ${how}` as const,
  ),
);

/** These last for a while, and hit some of the chances that they get. */
export const conditions = [
  ...ofCalls,
  'kube throttles',
  'kube reports conflicts',
  'kube refuses deletions',
  'functions die after a write',
  'messages come twice',
  'messages come out of order',
  'visibility runs out early',
  'queue refuses part of a batch',
  'change events are lost',
  'backend serves old values',
  'garbage collector is slow',
] as const;
export type Condition =
  | (typeof conditions)[number]
  | 'the member is down'
  | 'the hub is down'
  | 'the backend hangs';

/** These happen at one moment. */
export const incidents = [
  'functions are killed',
  'watcher is down',
  'watches are cut',
  'watches stall',
  'history is compacted',
  'ledger is lost',
  'the Lease is deleted',
  'a poison message comes',
] as const;
export type Incident = (typeof incidents)[number];

/** The conditions that hold at present. */
export class Weather {
  readonly #clock: Clock;
  readonly #holding = new Map<Condition, { until: number; rate: number; chance: Chance }>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  begin(condition: Condition, seconds: number, rate: number, chance: Chance): void {
    this.#holding.set(condition, { until: this.#clock.now() + seconds * 1000, rate, chance });
  }

  hits(condition: Condition): boolean {
    const spell = this.#holding.get(condition);
    return (
      spell !== undefined && this.#clock.now() < spell.until && spell.chance.fraction() < spell.rate
    );
  }
}
