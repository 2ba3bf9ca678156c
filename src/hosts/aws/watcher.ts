// The watcher's entry point for a cluster whose queue is in SQS.
import * as z from 'zod';
import { readEnvironment } from '../../shared/util/environment.ts';
import { runWatcher } from '../../watcher/main.ts';
import { sqsClient, sqsSenders } from './sqs.ts';

await runWatcher(() => {
  const env = readEnvironment(z.object({ OUTRIGGER_QUEUE_URL: z.url() }));
  return sqsSenders(sqsClient())(env.OUTRIGGER_QUEUE_URL);
});
