import { KubeClient } from '../../shared/kube/client.ts';
import { loggable } from '../../shared/kube/errors.ts';
import type { Host } from '../../shared/runtime/ports.ts';
import { sleep } from '../../shared/util/waiting.ts';
import type { Cell } from '../cell/cell.ts';
import type { Serve } from '../cell/consumer.ts';
import { Fence } from '../cell/fence.ts';
import type { RegistryEntry } from '../cell/tables/registry-entry.ts';
import { mirrorCell, type CellSide } from './from-cell.ts';
import { mirrored, RecordMirror, restoreRecords, type Save } from './records.ts';
import { inherit, overridesFor, settingsOf } from './registry-side.ts';
import { SettingsMirror } from './settings.ts';

/** The state table has the record already, so a slow cluster need not hold up its reconcile. */
const savePatienceMs = 1000;

/** Has the functions keep each cluster's mirror, and take it on when the cluster comes back from another host. */
export function mirroring(cell: Cell): Serve {
  const fence = new Fence();
  const mirrors = new Map<string, RecordMirror>();

  return (host, transport, deadline, entry) => {
    const { cluster, clock, log } = host;
    const records = mirrors.get(cluster.name) ?? new RecordMirror();
    mirrors.set(cluster.name, records);
    const warn = (error: unknown): void => log.warn('Cannot keep the mirror', loggable(error));
    const kube = new KubeClient(transport, deadline.report);
    const side = sideOf(cell, host, entry);
    const mirrorSettings = (): Promise<unknown> =>
      mirrorCell(new SettingsMirror(kube, cluster.lease), side);

    const served = fence.around(host, transport, deadline, async () => {
      log.info('Taking the cluster back from a process');
      records.forget();
      await restoreRecords(kube, cluster.lease, host.state);
      await mirrorSettings();
    });
    const saveNow = records.saver(new KubeClient(served.transport, deadline.report), cluster.lease);
    const save: Save = async (...change) => {
      const saved = new AbortController();
      void saveNow(...change)
        .catch(warn)
        .finally(() => saved.abort());
      await sleep(clock, savePatienceMs, saved.signal);
    };
    return {
      ...served,
      host: { ...host, state: mirrored(host.state, save) },
      lease: {
        ...served.lease,
        async renew() {
          const renewed = await served.lease.renew();
          if (renewed) await mirrorSettings().catch(warn);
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
    read: async (locations) => ({
      settings: settingsOf(entry),
      digestKey: entry.digestKey,
      overrides: await overridesFor(entry, locations, isRead),
    }),
    async inherit(inheritance) {
      entry = await inherit(cell, entry.name, inheritance);
    },
  };
}
