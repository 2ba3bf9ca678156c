import type { AnyController } from '../../../src/shared/index.ts';
import { ConfigMap } from '../../../src/shared/kinds.ts';
import { ClusterMessage } from '../../../src/shared/messages/cluster-message.ts';
import type { Envelope } from '../../../src/shared/messages/queues.ts';
import { discrepancies } from '../checks/expectations.ts';
import type { Condition } from '../faults.ts';
import type { Process } from '../process.ts';
import { valueMark } from '../scenario.ts';
import type { Edit, Race, SecretSpec } from '../steps.ts';
import { System } from '../system.ts';
import { act, createBackend } from '../user.ts';
import { World } from '../world.ts';

/** Each plays one story that chance would seldom tell, or whose cost or speed no property is about. */
export type Cases = Record<string, (stage: Stage) => Promise<void>>;

/** A world with one cluster, unless the seed gives it a member. Its first round of version checks comes after two minutes. */
export class Stage {
  readonly world: World;
  readonly system: System;
  /** All that the cluster's queue has been sent. */
  readonly messages: ClusterMessage[] = [];
  /** The name of the object, for each time that a controller was run. */
  readonly reconciles: string[] = [];
  /** The process that reconciles this object hangs for good. */
  endless: string | undefined;
  /** The name of a ConfigMap that every controller reads too. */
  alsoReads: string | undefined;
  #held: Envelope[] | undefined;
  readonly #send: (envelope: Envelope) => void;

  constructor(seed: number, trace?: string[]) {
    this.world = new World(seed, trace);
    const queue = this.world.queues.cluster;
    this.#send = queue.send.bind(queue);
    queue.send = (envelope) => {
      const message = ClusterMessage.parse(JSON.parse(envelope.body));
      this.messages.push(message);
      const body = JSON.stringify({ changedAt: this.world.time.now(), ...message });
      if (this.#held && message.type === 'changed') this.#held.push({ ...envelope, body });
      else this.#send(envelope);
    };
    if (!this.world.hasMember) createBackend(this.world);
    this.system = new System(this.world, ({ controllers }, process) => ({
      controllers: controllers.map((controller) => this.#observed(controller, process)),
    }));
  }

  pass(seconds: number): Promise<void> {
    return this.world.time.pass(seconds);
  }

  act(edit: Edit): void {
    act(this.world, edit);
  }

  rotate(key = 'k1'): void {
    this.act({ do: 'put key', key, value: valueMark + this.world.chance.id() });
  }

  secret(name: string, spec?: Partial<SecretSpec>): void {
    const usual: SecretSpec = { keys: ['k1'], target: name, deletionPolicy: 'Retain' };
    this.act({ do: 'set ExternalSecret', name, spec: { ...usual, ...spec } });
  }

  input(name = 'i1'): void {
    this.act({ do: 'set input', name, value: this.world.chance.id() });
  }

  fan(): void {
    this.act({ do: 'set Fan', name: 'f', spec: { input: 'i1', children: ['near'] } });
  }

  begin(condition: Condition, seconds: number): void {
    this.world.weather.begin(condition, seconds, 1, this.world.chance);
  }

  /** Holds a call of one sort up for three seconds, and acts meanwhile. */
  race(call: Race['call'], holding: Race['holding'], meanwhile: () => void): void {
    const action = { do: 'allow deletions' } as const;
    this.world.races.arm({ do: 'race', call, holding, skip: 0, seconds: 3, action }, meanwhile);
  }

  /** Has the events of some edits wait, as behind a backlog. Returns what lets them through together. */
  async behindBacklog(edit: () => void): Promise<() => void> {
    const held: Envelope[] = (this.#held = []);
    edit();
    await this.pass(1);
    this.#held = undefined;
    return () => held.forEach(this.#send);
  }

  expect(holds: boolean, what: string): void {
    if (!holds) this.world.violate('Expected', what);
  }

  async expectConvergedIn(seconds: number): Promise<void> {
    await this.pass(seconds);
    for (const fault of discrepancies(this.world)) this.world.violate('Prompt', fault);
  }

  /** How much a count grows during some work. */
  async growthOf(count: () => number, work: () => Promise<void>): Promise<number> {
    const before = count();
    await work();
    return count() - before;
  }

  reconcilesOf(name: string): number {
    return this.reconciles.filter((each) => each === name).length;
  }

  #observed(controller: AnyController, process: Process): AnyController {
    return {
      ...controller,
      reconcile: async (object, ctx) => {
        if (this.alsoReads) await ctx.get(ConfigMap, { name: this.alsoReads });
        this.reconciles.push(object.metadata.name);
        if (object.metadata.name === this.endless) process.kill();
        return controller.reconcile(object, ctx);
      },
    };
  }
}
