// The safeguards that make it safe to skip an event, a read, a write or a reconcile.
import * as deferral from '../../src/hosts/cell/deferral.ts';
import * as events from '../../src/hosts/cell/missed-events.ts';
import * as notifier from '../../src/hosts/cell/notifier.ts';
import * as index from '../../src/hosts/cell/tables/dependencies.ts';
import { CircuitBreaker } from '../../src/providers/circuit-breaker.ts';
import { Interest } from '../../src/shared/messages/interest.ts';
import * as fanOut from '../../src/shared/runtime/dependencies/fan-out.ts';
import * as freshness from '../../src/shared/runtime/dependencies/freshness.ts';
import * as interest from '../../src/shared/runtime/dependencies/interest.ts';
import * as sourceReads from '../../src/shared/runtime/dependencies/source-reads.ts';
import * as loading from '../../src/shared/runtime/reconcile/load-object.ts';
import * as wakeup from '../../src/shared/runtime/reconcile/wakeup.ts';
import * as audit from '../../src/shared/runtime/scheduling/audit.ts';
import * as confirmations from '../../src/shared/runtime/scheduling/checks/confirmations.ts';
import * as filter from '../../src/watcher/event-filter.ts';
import * as fingerprints from '../../src/watcher/fingerprints.ts';
import { replace, type Removals } from './replace.ts';

/** Gives each new event filter other parts. */
function filterWith(changes: (parts: filter.FilterParts) => Partial<filter.FilterParts>): void {
  replace(
    filter,
    'EventFilter',
    (Real) =>
      class extends Real {
        constructor(parts: filter.FilterParts) {
          super({ ...parts, ...changes(parts) });
        }
      },
  );
}

const auditWithout = (change: (page: audit.AuditPage) => audit.AuditPage | undefined): void =>
  replace(audit, 'audit', (real) => async (batch, page) => {
    const changed = change(page);
    return changed ? real(batch, changed) : [];
  });

export const ofShortcuts: Removals = {
  // A reconcile does not tell the watcher what it has read.
  'interest-published': () =>
    replace(interest, 'withInterest', () => (_, result) => Promise.resolve(result)),

  // An event is dropped after the first look at the Lease.
  'events-kept': () =>
    filterWith(({ settings }) => ({ settings: { ...settings, keepSeconds: 0 } })),

  // An interest that has begun anew brings no audit.
  'audit-after-epoch': () => filterWith(() => ({ onEpoch: () => undefined })),

  // An interest is believed after the functions have stopped publishing.
  'interest-in-force': () => replace(filter, 'publishedIn', () => (lease) => Interest.of(lease)),

  // Any change of a child passes for its manager's own.
  'echo-by-time': () => replace(fingerprints, 'isEcho', () => () => true),

  // An event does not wake a key that had its version before.
  'event-wakes-all': () =>
    replace(
      fanOut,
      'mayLack',
      (real) => (stored, request) => real(stored, { ...request, isEvent: false }),
    ),

  // A key's state is always taken to be in step with the index.
  'index-in-doubt': () => replace(wakeup, 'isIndexInDoubt', () => () => false),

  // A reading just after an event supersedes its second announcement.
  'superseded-by-time': () => replace(notifier, 'servedFrom', () => (now) => now),

  // Nobody looks for an event between a shared reading and its dependency.
  'catch-up': () => replace(sourceReads, 'catchUp', () => () => Promise.resolve()),

  // A reading is shared with an object that is newer than its message.
  'reading-after-edit': () => replace(freshness, 'isNamedBy', () => () => true),

  // An audit does not compare what a key has read.
  'audit-dependencies': () => replace(audit, 'isUnchanged', () => () => true),

  // An audit does not compare a key's own object, or the age of its rows.
  'audit-object': () => replace(audit, 'isCurrent', () => () => true),

  // An audit after a gap leaves the sources to their next round.
  'audit-checks': () =>
    auditWithout((page) => (page.sort === 'gap' ? { ...page, sort: 'routine' } : page)),

  // No audit follows the first.
  'audit-follow-up': () => auditWithout((page) => (page.sort === 'follow-up' ? undefined : page)),

  // A confirmed version counts in later intervals too.
  'confirmed-for-one-interval': () => replace(confirmations, 'intervalOf', () => () => 0),

  // An object that has been reconciled before is taken from the server's cache too.
  'cached-only-if-new': () =>
    replace(loading, 'versionIfNew', (real) => (wakeup) => real({ ...wakeup, last: undefined })),

  // A backup ends after its first page, whether or not the event has come.
  'backup-if-unannounced': () => replace(events, 'wasAnnounced', () => () => Promise.resolve(true)),

  // A round ends on the word of a read that lags.
  'consistent-before-retiring': () =>
    replace(index, 'checkStore', (real) => (rows) => ({
      ...real(rows),
      page: (round, page) => real(rows).page(round, { ...page, mayLag: true }),
    })),

  // A store that hangs is called as ever.
  'circuit-breaker': () => replace(CircuitBreaker.prototype, 'call', () => (_, work) => work()),

  // A batch that has ended an invocation is delivered again as it is.
  'suspects-apart': () => replace(deferral, 'isSuspect', () => () => false),
};
