// The way back needs nothing of Outrigger, which may be the very thing that is down. Until the last
// step ESO's object is stood down, so that it never sees a Secret that is half its own.
import { supersededAnnotation } from '../../../controllers/external/adoption/annotations.ts';
import { esoManagerOf } from '../../../controllers/external/eso/marks.ts';
import { namesGenerator } from '../../../controllers/external/generated/entries.ts';
import { hasGenerated } from '../../../controllers/external/generated/mark.ts';
import { ExternalSecret } from '../../../controllers/external/kinds/sync.ts';
import { renewsByInterval } from '../../../controllers/external/sync/refresh.ts';
import { InputError } from '../../generate/errors.ts';
import { hasApplied } from '../../../shared/apply/field-sets.ts';
import { Secret } from '../../../shared/kube/built-in.ts';
import { isRecord, type KubeObject } from '../../../shared/kube/objects.ts';
import { inactive, isSuperseded } from '../import/successor.ts';
import { handedBack, syncedStatus } from './eso-state.ts';
import { asUser, despiteRaces, needsOf } from './pair.ts';
import { predecessorOf } from './predecessor.ts';
import { missingNeeds, refuseMade, resumed, stopOurs, theirsOf } from './way-back.ts';
import { kindOf, type Ours, type SecretPair } from './secret-pair.ts';

/** Returns what was done. */
export async function release(pair: SecretPair): Promise<string> {
  const [ours, theirs] = await Promise.all([pair.ours(), pair.theirs()]);
  const isActive = theirs !== undefined && !isSuperseded(theirs);
  if (!ours && !isActive) throw new InputError('Outrigger has no such ExternalSecret.');
  if (!ours) return "is ESO's already";
  refuseManifest(ours);
  if (!theirs) refuseMade(ours, 'creationPolicy None');
  refuseMixed(ours);
  const predecessor = await predecessorOf(ExternalSecret, ours, pair.cluster);
  const needs = await missingNeeds(pair, needsOf(ours));

  await stopOurs(pair, ours);
  const secret = await pair.secretOf(ours);
  if (isActive && !(secret && hasApplied(secret, pair.fieldManager))) return "is ESO's already";
  for (const { kind, object } of needs) await pair.createUnlessThere(kind, object);
  await (theirs
    ? pair.standDown(theirs)
    : pair.createUnlessThere(predecessor.kind, stoodDown(predecessor.object)));
  await despiteRaces(() => handSecretBack(pair, ours));
  return resume(pair, ours, predecessor.object.spec);
}

async function resume(pair: SecretPair, ours: Ours, spec: unknown): Promise<string> {
  const isFrozen = wouldBeRenewed(ours) && isRecord(spec);
  const wanted = isFrozen ? { ...spec, refreshPolicy: 'CreatedOnce' } : spec;
  await despiteRaces(() => resumeTheirs(pair, ours, wanted));
  return isFrozen
    ? 'released with refreshPolicy CreatedOnce, or ESO would replace its generated values. ESO will not refresh this Secret.'
    : 'released';
}

/** ESO runs generators and random functions on each refresh, also on those that nobody has asked for. */
function wouldBeRenewed(ours: Ours): boolean {
  const { spec } = ours;
  const isOnce = spec.refreshPolicy === 'CreatedOnce' || spec.target.immutable;
  const hasValues = hasGenerated(ours) || (namesGenerator(spec) && !hasCredentials(ours));
  return hasValues && !isOnce && !renewsByInterval(spec);
}

const hasCredentials = ({ status }: Ours): boolean => Boolean(status?.credentials?.length);

function refuseMixed(ours: Ours): void {
  if (!hasCredentials(ours) || !wouldBeRenewed(ours)) return;
  throw new InputError(
    'It has a credential that expires, and generated values that ESO would replace with each new one. Split it in two first.',
  );
}

function refuseManifest(ours: Ours): void {
  if ((ours.spec.target.manifest?.kind ?? 'Secret') !== 'Secret') {
    throw new InputError(
      "Only a Secret can be released. Set creationPolicy Orphan, delete this object, and apply ESO's.",
    );
  }
}

function stoodDown(theirs: KubeObject): KubeObject {
  const annotations = { ...theirs.metadata.annotations, [supersededAnnotation]: 'true' };
  return { ...theirs, metadata: { ...theirs.metadata, annotations }, spec: inactive(theirs.spec) };
}

async function handSecretBack(pair: SecretPair, ours: Ours): Promise<void> {
  const secret = await pair.secretOf(ours);
  if (!secret || !hasApplied(secret, pair.fieldManager)) return;
  const changes = handedBack(
    secret,
    { ours, fieldManager: pair.fieldManager },
    await theirsOf(pair),
  );
  await pair.cluster.kube.patch(Secret, secret.metadata, changes, {
    fieldManager: esoManagerOf(pair.ref.name),
  });
}

/** The status goes first, and speaks of the spec that follows it. */
async function resumeTheirs(pair: SecretPair, ours: Ours, spec: unknown): Promise<void> {
  const { kube } = pair.cluster;
  const [theirs, secret] = await Promise.all([theirsOf(pair), pair.secretOf(ours)]);
  const kind = kindOf(theirs);
  const next = await kube.update(kind, resumed(theirs, spec), { ...asUser, dryRun: true });
  // ESO must get a credential of its own at once, as ours is revoked with our object.
  const status =
    secret &&
    !hasCredentials(ours) &&
    syncedStatus({ ...theirs, metadata: next.metadata }, secret.metadata.name, Date.now());
  const base = status
    ? await kube.patch(kind, theirs.metadata, { status }, { ...asUser, subresource: 'status' })
    : theirs;
  await kube.update(kind, resumed(base, spec), asUser);
}
