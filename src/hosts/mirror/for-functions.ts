import { expiriesOf } from '../../extensions/placement/records.ts';
import { KubeClient } from '../../shared/kube/client.ts';
import { loggable } from '../../shared/kube/errors.ts';
import type { Host } from '../../shared/runtime/ports.ts';
import { finishAll, sleep } from '../../shared/util/waiting.ts';
import type { Cell } from '../cell/cell.ts';
import type { Serve } from '../cell/consumer.ts';
import { Fence } from '../cell/fence.ts';
import type { RegistryEntry } from '../cell/tables/registry-entry.ts';
import { mirrorCell, mirrorOverrides, type CellSide } from './from-cell.ts';
import { mirrored, RecordMirror, restoreRecords, type Save } from './records.ts';
import { inherit, overridesFor, settingsOf } from './registry-side.ts';
import { SettingsMirror } from './settings.ts';

/** The cell's tables have the record already, so a slow cluster need not hold up its reconcile. */
const savePatienceMs = 1000;

/** Has the functions keep each cluster's mirror, and take it on when the cluster comes back from another host. */
export function mirroring(cell: Cell): Serve {
  const fence = new Fence();
  const mirrors = new Map<string, RecordMirror>();
  const copiedSerials = new Map<string, number>();

  return async (host, transport, deadline, entry) => {
    const { cluster, clock, log } = host;
    const records = mirrors.get(cluster.name) ?? new RecordMirror();
    mirrors.set(cluster.name, records);
    const warn = (error: unknown): void => log.warn('Cannot keep the mirror', loggable(error));
    const kube = new KubeClient(transport, deadline.report);
    const side = sideOf(cell, host, entry);
    const { lease, digestKey } = cluster;
    const settings = new SettingsMirror(kube, lease);

    const served = fence.around(host, transport, deadline, async () => {
      log.info('Taking the cluster back from a process');
      records.forget();
      const lastKey = (await settings.digestKey()) ?? digestKey;
      await restoreRecords({ kube, lease, digestKey: lastKey }, host.state);
      await mirrorCell(settings, side);
    });
    const fenced = new KubeClient(served.transport, deadline.report);
    const saveNow = records.saver({ kube: fenced, lease, digestKey });
    // A delay is saved whenever it is used, but an expiry only once.
    const saveExpiries = async (): Promise<void> => {
      records.forget();
      const all = [...(await expiriesOf(host).all())];
      const place = { type: 'expiries', owner: undefined };
      await finishAll(all.map(([name, record]) => saveNow({ ...place, name }, record)));
    };
    const waitBriefly = async (saving: Promise<unknown>): Promise<void> => {
      const saved = new AbortController();
      void saving.catch(warn).finally(() => saved.abort());
      await sleep(clock, savePatienceMs, saved.signal);
    };
    const save: Save = (...change) => waitBriefly(saveNow(...change));

    // `hold` waits for a reconcile, so the cluster has its copy by the time that the command ends.
    const { ordersSerial = 0 } = entry;
    if (ordersSerial !== (copiedSerials.get(cluster.name) ?? 0)) {
      copiedSerials.set(cluster.name, ordersSerial);
      await waitBriefly(mirrorOverrides(settings, side));
    }
    return {
      ...served,
      host: { ...host, state: mirrored(host.state, save) },
      lease: {
        ...served.lease,
        async renew() {
          const renewed = await served.lease.renew();
          if (renewed)
            await finishAll<unknown>([mirrorCell(settings, side), saveExpiries()]).catch(warn);
          return renewed;
        },
      },
    };
  };
}

function sideOf(cell: Cell, { dependencies }: Host, first: RegistryEntry): CellSide {
  let entry = first;
  const isRead = async (topic: string): Promise<boolean> =>
    (await dependencies.page(topic, { limit: 1, mayLag: true })).items.length > 0;
  return {
    async read(locations) {
      const own = await overridesFor(entry, locations, isRead);
      // No cluster that answered reads these, so this one may. Only a worker can tell, by its subscriptions.
      const byName = (entry.orders?.holds ?? []).filter(({ kept }) => kept.length === 0);
      const holds = [
        ...own.holds.filter((hold) => !byName.some(({ source }) => source === hold.source)),
        ...byName,
      ];
      return {
        settings: settingsOf(entry),
        digestKey: entry.digestKey,
        overrides: { ...own, holds },
      };
    },
    async inherit(inheritance) {
      entry = await inherit(cell, entry.name, inheritance);
    },
  };
}
