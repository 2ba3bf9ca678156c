import { randomUUID } from 'node:crypto';
import { DeleteParameterCommand, PutParameterCommand, SSMClient } from '@aws-sdk/client-ssm';
import { probeFolder } from '../../build/cell-description.ts';
import { attempt } from '../aws.ts';
import type { Cell } from '../cell.ts';
import { linesOf } from '../logs.ts';
import { broken, ok, type Check } from './links.ts';

/** This machine's clock may be ahead of the log's. */
const skewMs = 300_000;

/** Makes a parameter, and looks for its change event in the log of notify. */
export async function checkEvents(cell: Cell, signal: AbortSignal): Promise<Check> {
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
