import { expect, test } from '@jest/globals';
import { readyOf } from '../../support/cluster.ts';

const [region, replicaRegion] = ['us-east-1', 'us-west-2'];
const aws = { service: 'SecretsManager', region, replicaRegion };
const spec = { backendRef: { name: 'store' }, target: { deletionPolicy: 'Delete' } };

export default function replica(fleet, tenantOf) {
  /** The stand-in's own replicas never lag. This one has the versions that `copy` has given it. */
  function replicaOf(key) {
    const versions = [];
    const answer = ({ VersionId }) => {
      const json = versions.findLast((each) => (VersionId ?? each.VersionId) === each.VersionId);
      return json
        ? { status: 200, json }
        : { status: 400, json: { __type: 'ResourceNotFoundException' } };
    };
    return {
      versions,
      async copy(secondsAgo = 0) {
        const { ARN, ...rest } = await fleet.secrets.getSecretValue({ SecretId: key });
        // The stand-in's times are whole seconds, and would be the same for two quick versions.
        const CreatedDate = Date.now() / 1000 - secondsAgo;
        versions.push({ ...rest, ARN: ARN.replace(region, replicaRegion), CreatedDate });
      },
      failPrimary() {
        fleet.stack.front.intercept = (call) => {
          const isIts = call.service === 'secretsmanager' && call.request.includes(key);
          if (!isIts || call.caller === 'admin') return undefined;
          if (call.region === replicaRegion) return answer(JSON.parse(call.request));
          return { status: 503, json: { __type: 'ServiceUnavailable' } };
        };
      },
    };
  }

  test('needs a grant of its region before any outage, and is only for another region of Secrets Manager', async () => {
    const ns = await tenantOf({ aws });
    const refused = await ns.expectFailure('ExternalBackend', 'store', 'Forbidden');
    expect(readyOf(refused).message).toContain(replicaRegion);
    for (const mistake of [{ replicaRegion: region }, { service: 'ParameterStore' }]) {
      const other = await tenantOf({ aws: { ...aws, ...mistake } });
      await other.expectFailure('ExternalBackend', 'store', 'InvalidBackend');
    }
  });

  test('is read while the own region is down, but never for an older version or a deletion', async () => {
    const key = 'shared/replicated';
    const accounts = ['123456789012'];
    await fleet.grant({ accounts, regions: [replicaRegion], secretsManager: [key] });
    const other = replicaOf(key);
    await fleet.put(key, 'one');
    await other.copy(90);
    await fleet.put(key, 'two');
    const ns = await tenantOf({ aws });
    await ns.externalSecret('db', key, spec);
    await ns.expectData('Secret', 'db', { value: 'two' });
    await fleet.stack.idle();
    const before = await ns.get('Secret', 'db');
    const look = () => fleet.resync(ns, 'ExternalSecret', 'db');

    other.failPrimary();
    await look();
    const behind = await ns.expectFailure('ExternalSecret', 'db', 'BackendUnavailable');
    expect(readyOf(behind).message).toContain('may be older than the target');

    await other.copy(60);
    await look();
    await ns.expectReady('ExternalSecret', 'db');

    // As after a rollback that has not reached the replica.
    await fleet.put(key, 'rejected');
    await other.copy(30);
    await look();
    await ns.expectFailure('ExternalSecret', 'db', 'BackendUnavailable');
    expect(await ns.get('Secret', 'db')).toEqual(before);

    await fleet.put(key, 'three');
    await other.copy();
    await look();
    await ns.expectData('Secret', 'db', { value: 'three' });

    other.versions.length = 0;
    await look();
    await ns.expectFailure('ExternalSecret', 'db', 'BackendUnavailable');
    expect(await ns.data('Secret', 'db')).toEqual({ value: 'three' });

    fleet.stack.front.intercept = undefined;
    await look();
    await ns.expectReady('ExternalSecret', 'db');
  });
}
