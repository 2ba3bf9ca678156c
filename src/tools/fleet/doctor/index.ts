import { randomUUID } from 'node:crypto';
import { DeleteParameterCommand, PutParameterCommand, SSMClient } from '@aws-sdk/client-ssm';
import { probeFolder } from '../../build/cell-description.ts';
import { type Cell, attempt } from '../cell.ts';
import type { Fleet } from '../fleet.ts';
import { linesOf } from '../logs.ts';
import { checks, links, type Check, type Link, broken, ok, unchecked } from './checks.ts';
import { gather } from './evidence.ts';

/** The CLI's JSON, so fields may only be added. */
export interface Examination {
  cluster: string;
  links: ({ link: Link } & Check)[];
  /** The first that is broken. */
  fault?: { link: Link; cause: string; mend: string };
}

export async function examine(fleet: Fleet, signal: AbortSignal): Promise<Examination[]> {
  const [ofCells, all] = await Promise.all([
    Promise.all(
      fleet.cells.map(async (cell) => [cell.label, await checkEvents(cell, signal)] as const),
    ),
    Promise.all(fleet.entries.map((entry) => gather(fleet, entry, signal))),
  ]);
  return all.map((evidence) => {
    const events = new Map(ofCells).get(evidence.entry.group) ?? unchecked;
    const checked = links.map((link) => ({
      link,
      ...(link === 'events' ? events : checks[link](evidence)),
    }));
    const first = checked.find((each) => each.state === 'broken');
    const fault = first && { link: first.link, cause: first.cause, mend: first.mend };
    return { cluster: evidence.entry.name, links: checked, fault };
  });
}

/** This machine's clock may be ahead of the log's. */
const skewMs = 300_000;

/** Makes a parameter, and looks for its change event in the log of notify. */
async function checkEvents(cell: Cell, signal: AbortSignal): Promise<Check> {
  const { name, notifyQueueUrl } = cell.description;
  const ssm = new SSMClient(cell.aws);
  const Name = `${probeFolder(name)}/${randomUUID()}`;
  await attempt(
    'write a probe',
    ssm.send(new PutParameterCommand({ Name, Value: 'probe', Type: 'String' })),
  );
  await attempt('delete the probe', ssm.send(new DeleteParameterCommand({ Name })));

  const lines = linesOf(cell, {
    group: 'notify',
    terms: [Name],
    since: Date.now() - skewMs,
    follow: signal,
  });
  for await (const line of lines) if (String(line.source).endsWith(Name)) return ok;

  const cause =
    'The change event of a parameter did not get through, so rotations wait for their refreshInterval.';
  return (await cell.depthOf(notifyQueueUrl)) > 0
    ? broken(cause, "Check that notify's event source mapping is enabled, and look at its log.")
    : broken(
        cause,
        "Check that the cell's EventBridge rules are enabled, and may send to its notify queue. CloudFormation's drift detection shows what has been changed.",
      );
}
