import { childManagerOf } from '../../src/shared/runtime/reconcile/field-managers.ts';
import { generator, syncOnce } from './memory-sync.ts';

const manager = childManagerOf('external-secret', {
  ...{ group: 'outrigger.dev', kind: 'ExternalSecret' },
  ...{ namespace: 'default', name: 'db' },
});

const fieldsOf = (map = {}) => Object.fromEntries(Object.keys(map).map((key) => [`f:${key}`, {}]));

function stored(secret) {
  const fieldsV1 = { 'f:data': fieldsOf(secret.data) };
  const managedFields = [{ manager, operation: 'Apply', fieldsV1 }];
  return { ...secret, metadata: { ...secret.metadata, managedFields } };
}

/** One ExternalSecret in memory, with what its reconciles have left. */
export class SyncHistory {
  remote = { user: 'app' };
  generators = [generator('Password', 'g', { symbols: 0 })];
  #marks = {};
  #generation = 0;

  /** Applies a spec, or the last one again. Gives the target's keys. */
  async sync(spec = this.spec, metadata = this.metadata ?? {}) {
    if (spec !== this.spec) this.#generation++;
    Object.assign(this, { spec, metadata });
    const annotations = { ...metadata.annotations, ...this.#marks };
    this.run = await syncOnce(spec, this.remote, {
      metadata: { ...metadata, annotations, generation: this.#generation },
      objects: [...this.generators, this.target, this.companion].filter(Boolean),
      status: this.status && { ...this.status, observedGeneration: 1 },
    });
    const { children, patches, secret, status } = this.run;
    this.status = status;
    if (!secret) return undefined;
    const companion = children.find((child) => child !== secret);
    [this.target, this.companion] = [secret, companion].map((each) => each && stored(each));
    this.#marks = patches[0]?.metadata.annotations;
    return this.run.data;
  }

  forceSync(value) {
    return this.sync(this.spec, { annotations: { 'force-sync': value } });
  }

  get previous() {
    return Object.entries(this.companion.data)
      .filter(([key]) => key.startsWith('previous.'))
      .map(([, value]) => atob(value));
  }
}
