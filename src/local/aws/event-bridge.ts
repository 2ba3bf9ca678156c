import { appendFile } from 'node:fs/promises';
import { awsEventPatterns } from '../../tools/build/infrastructure.ts';
import { errorName } from '../../shared/util/errors.ts';
import { sqsQueues } from '../../hosts/aws/sqs.ts';
import { fieldOf } from '../../shared/kube/objects.ts';
import { type Component, type Site, toggle } from '../site.ts';
import { clientOptions } from './account.ts';
import { changeEventsOf } from './change-events.ts';
import type { Call, Front } from './front.ts';

/** As much of EventBridge's patterns as our rules use: fields, each with the values that it may have. */
export interface EventPattern {
  [field: string]: EventPattern | string[];
}

export function matchesPattern(pattern: EventPattern, event: unknown): boolean {
  return Object.entries(pattern).every(([field, wanted]) => {
    const value = fieldOf(event, field);
    return Array.isArray(wanted)
      ? wanted.some((each) => each === value)
      : matchesPattern(wanted, value);
  });
}

const hasRule = (event: object): boolean =>
  Object.values(awsEventPatterns).some((pattern) => matchesPattern(pattern, event));

/** Sends the change events that a cell's rules match to the notify queue. While it is stopped, they are lost. */
export function eventBridge(site: Site, front: Front, queueUrl: string): Component {
  const queues = sqsQueues(clientOptions(front.url, 'eventbridge'));
  const announce = (call: Call): void => {
    for (const event of changeEventsOf(call).filter(hasRule)) {
      const log = (line: string): Promise<void> =>
        appendFile(site.workspace.logOf('eventbridge'), `${line}\n`);
      const body = JSON.stringify(event);
      void queues.send(queueUrl, [{ body }]).then(
        () => log(body),
        (error: unknown) => log(`Lost (${errorName(error)}): ${body}`),
      );
    }
  };
  return toggle('eventbridge', (isOn) => {
    front.off('call', announce);
    if (isOn) front.on('call', announce);
  });
}
