import { appendFile } from 'node:fs/promises';
import { awsEventPatterns } from '../../tools/build/infrastructure.ts';
import { errorName } from '../../shared/util/errors.ts';
import { sqsQueues } from '../../hosts/aws/sqs.ts';
import type { Component, Site } from '../site.ts';
import { clientOptions } from './account.ts';
import { changeEventsOf } from './change-events.ts';
import { matchesPattern } from './event-pattern.ts';
import type { Call, Front } from './front.ts';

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
  return {
    name: 'eventbridge',
    start() {
      front.off('call', announce).on('call', announce);
      return Promise.resolve();
    },
    stop() {
      front.off('call', announce);
      return Promise.resolve();
    },
  };
}
