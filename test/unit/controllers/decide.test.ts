import { expect, test } from '@jest/globals';
import { ExternalSecret } from '../../../src/controllers/external/kinds/sync.ts';
import { decide } from '../../../src/controllers/external/sync/decide.ts';
import { Refresh } from '../../../src/controllers/external/sync/refresh.ts';

const now = Date.parse('2030-01-01T12:00:00Z');
const ago = (minutes) => new Date(now - minutes * 60_000).toISOString();
const holding = (text) => ({ data: new Map([['k', Buffer.from(text)]]) });
const [old, fresh] = [holding('old'), holding('new')];

const intact = { exists: true, isClaimed: true, applied: old };
const edited = { ...intact, applied: { data: new Map() } };
const deleted = { exists: false, isClaimed: false };

const made = (inputs, more) => ({
  content: fresh,
  status: { inputs, keys: 1 },
  outdated: [],
  ...more,
});
const unchanged = (more) => ({ state: 'read', made: made('same', more) });
const rotated = (more) => ({ state: 'read', made: made('other', more) });
const allGone = rotated({ content: undefined, isEmptied: true });
const fault = { reason: 'VersionUnavailable', message: 'It is held.' };
const withheld = { state: 'withheld', inUse: [], fault };

const policy = (creationPolicy, spec) => ({ spec: { target: { creationPolicy }, ...spec } });
const once = { spec: { refreshPolicy: 'CreatedOnce' } };
const onChange = { spec: { refreshPolicy: 'OnChange' } };
const immutable = { spec: { target: { immutable: true } } };
const window = { kind: 'deny', schedule: '0 11 * * *', duration: '2h' };
const closed = { spec: { syncWindows: { kind: window.kind, windows: [window] } } };
const afterEdit = { last: { syncedResourceVersion: 'earlier' } };

/** By default the object last synced ten minutes ago, and has not been edited since. */
async function decisionFor({ spec, last, isNew, ...observations }) {
  const object = ExternalSecret.parse({
    ...{ apiVersion: ExternalSecret.apiVersion, kind: ExternalSecret.kind },
    metadata: { name: 'db', generation: 1 },
    spec: {
      backendRef: { name: 'aws' },
      data: [{ secretKey: 'k', remoteRef: { key: 'r' } }],
      ...spec,
    },
  });
  const refresh = await Refresh.of(object, now);
  const synced = { inputs: 'same', keys: 1, refreshTime: ago(10) };
  const status = isNew ? {} : { ...synced, syncedResourceVersion: refresh.version, ...last };
  return decide({ object, refresh, last: status, title: 'Secret db', ...observations });
}

const looksAt = (what) => ({ action: 'observe', what });
const writes = (content, minutesAgo) => ({
  action: 'write',
  content,
  status: { refreshTime: ago(minutesAgo) },
});
const keeps = { action: 'keep', content: old };
const leaves = (state, reason) => ({ action: 'leave', [state]: { reason } });

// prettier-ignore
test.each([
  ['a new object reads its sources', { isNew: true }, looksAt('sources')],
  ['a periodic object reads its sources each time', {}, looksAt('sources')],
  ['a first sync writes', { isNew: true, sources: rotated() }, writes(fresh, 0)],
  ['a rotation writes, with no look at the target', { sources: rotated() }, writes(fresh, 0)],
  ['the same inputs repair the target, and are no refresh', { sources: unchanged() }, writes(fresh, 10)],

  ['an immutable target is looked at first', immutable, looksAt('target')],
  ['an immutable target is kept', { ...immutable, target: { ...intact, applied: { ...old, immutable: true } } }, keeps],
  ['an immutable target is made again once deleted', { ...immutable, target: deleted }, looksAt('sources')],

  ['CreatedOnce keeps an intact target', { ...once, target: intact }, keeps],
  ['CreatedOnce ignores an edit of the object', { ...once, ...afterEdit, target: intact }, keeps],
  ['CreatedOnce repairs an edited target', { ...once, target: edited }, looksAt('sources')],
  ['OnChange keeps an intact target', { ...onChange, target: intact }, keeps],
  ['OnChange follows an edit of the object', { ...onChange, ...afterEdit }, looksAt('sources')],
  ['a paused object with no target to write looks at nothing', policy('None', once.spec), leaves('ready', 'Synced')],

  ['closed windows look for a push', closed, looksAt('pushed sources')],
  ['closed windows keep the target until they open', { ...closed, sources: { state: 'not pushed' }, target: intact }, { ...keeps, after: 3600 }],
  ['a push passes closed windows', { ...closed, sources: { state: 'pushed', made: made('other') } }, writes(fresh, 0)],

  ['an edited orphan says so', { ...policy('Orphan'), sources: unchanged(), target: edited }, { ...leaves('ready', 'Drifted'), after: 3600 }],
  ['a deleted orphan is a fault', { ...policy('Orphan'), sources: unchanged(), target: deleted }, leaves('stalled', 'TargetMissing')],
  ['an orphan is made anew one interval after its drift', { ...policy('Orphan'), last: { driftTime: ago(60) }, sources: unchanged(), target: edited }, writes(fresh, 0)],
  ['a paused orphan is never made anew', { ...policy('Orphan', once.spec), target: deleted }, leaves('stalled', 'TargetMissing')],

  ['a salt stays while the inputs do', { sources: unchanged({ isVolatile: true }), target: intact }, writes(old, 10)],
  ['a salt is made again if the target was edited', { sources: unchanged({ isVolatile: true }), target: edited }, writes(fresh, 0)],
  ['a value with no version is compared with the target', { sources: unchanged({ isUnversioned: true }), target: intact }, writes(fresh, 0)],
  ['a salted value with no version waits for the interval', { sources: unchanged({ isVolatile: true, isUnversioned: true }), target: intact }, { ...writes(old, 10), after: 3000 }],

  ['a withheld version is no fault while the target is intact', { sources: withheld, target: intact }, keeps],
  ['a withheld version cannot repair a target', { sources: withheld, target: deleted }, leaves('stalled', fault.reason)],
  ['a withheld version cannot serve a new spec', { ...afterEdit, sources: withheld, target: intact }, leaves('stalled', fault.reason)],

  ['a deletion asks the cap', { sources: allGone, target: intact }, looksAt('deletion cap')],
  ['an admitted deletion goes ahead', { sources: allGone, target: intact, deletionCap: 'admitted' }, { ...writes(undefined, 0), ready: { reason: 'Deleted' } }],
  ['a refused deletion keeps its ticket', { sources: allGone, target: intact, deletionCap: { ticket: 3, message: '', after: 300 } }, { ...leaves('stalled', 'DeletionCapped'), status: { deletionTicket: 3 }, after: 300 }],
  ['a target that is gone already does not count', { sources: allGone, target: deleted }, writes(undefined, 0)],

  ['a contested target is left, and looked at again', { sources: { state: 'contested', message: '' } }, { ...leaves('pending', 'AwaitingHandover'), after: 60 }],
  ['an adoption writes', { sources: { state: 'adoptable', made: made('same'), adopt: [{ uid: 'u' }] } }, { ...writes(fresh, 0), adopt: [{ uid: 'u' }] }],
  ['an adopted target keeps its content for one interval', { last: { adoptedTime: ago(10) }, sources: unchanged(), target: intact }, { ...writes(old, 10), after: 3000 }],
  ['an adopted target is made anew after that', { last: { adoptedTime: ago(60) }, sources: unchanged() }, writes(fresh, 0)],

  ['lost generated values are not made again', { sources: { state: 'generated values lost', fault } }, leaves('stalled', fault.reason)],
  ['keys that cannot follow a change are a fault, and the rest is written', { sources: rotated({ outdated: ['k'] }) }, { ...writes(fresh, 0), stalled: { reason: 'CompanionMissing' } }],
])('%s', async (_, observed, expected) => {
  expect(await decisionFor(observed)).toMatchObject(expected);
});
