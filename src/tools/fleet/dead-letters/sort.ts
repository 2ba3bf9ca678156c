import {
  ChangeMessageVisibilityCommand,
  DeleteMessageCommand,
  ReceiveMessageCommand,
  type Message,
} from '@aws-sdk/client-sqs';
import pLimit from 'p-limit';
import { isInCell } from '../cell-entry.ts';
import { queueName, type Cell, attempt } from '../cell.ts';
import { diagnoseForCluster, diagnoseForNotify, type Diagnosis } from './diagnosis.ts';
import type { Fleet } from '../fleet.ts';

/** The CLI's JSON, so fields may only be added. */
export interface Letter extends Omit<Diagnosis, 'again'> {
  id: string;
  /** Absent for one of notify's. */
  cluster?: string;
  sent: string;
  bytes: number;
  action: Action;
}

export type Action = 'kept' | 'redriven' | 'discarded';

export interface Sorting {
  /** What to do with a letter. One that is unreadable cannot be redriven. */
  actionFor(letter: Omit<Letter, 'action'>): Action;
  progress(count: number): void;
}

interface Box {
  cluster?: string;
  url: string;
  deadLetterUrl: string;
}

/** Of one queue, in one run. */
const mostKept = 1000;
/** If the command is cut off, the letters show again after this. */
const hiddenSeconds = 120;

/** `unseen` stand behind others of their group, are past the limit, or are in somebody else's hands. */
export async function sortLetters(
  fleet: Fleet,
  sorting: Sorting,
): Promise<{ letters: Letter[]; unseen: number }> {
  const cell = fleet.onlyCell('A standalone process keeps no dead letters. It logs what it drops.');
  const { notifyQueueUrl: url, notifyDeadLetterUrl: deadLetterUrl } = cell.description;
  let count = 0;
  const counted = { ...sorting, progress: (more: number) => sorting.progress((count += more)) };
  const [ofClusters, ofNotify] = await Promise.all([
    fleet.each(async (entry) =>
      isInCell(entry)
        ? [await sortBox(cell, { ...entry.queue, cluster: entry.name }, counted)]
        : [],
    ),
    fleet.isAimed ? [] : sortBox(cell, { url, deadLetterUrl }, counted),
  ]);
  const all = [ofClusters, ofNotify].flat();
  return {
    letters: all.flatMap(({ letters }) => letters),
    unseen: all.reduce((sum, { unseen }) => sum + unseen, 0),
  };
}

async function sortBox(
  cell: Cell,
  box: Box,
  sorting: Sorting,
): Promise<{ letters: Letter[]; unseen: number }> {
  const QueueUrl = box.deadLetterUrl;
  const call = <T>(work: Promise<T>): Promise<T> =>
    attempt(`use the queue ${queueName(QueueUrl)}`, work);
  // One that is redriven may die again, so the work ends at what was there.
  const depth = await cell.depthOf(QueueUrl);
  const letters = new Map<string, Letter>();
  const kept = new Map<string, string | undefined>();
  const settle = async (message: Message): Promise<void> => {
    const letter = await sortOne(cell, box, message, sorting);
    letters.set(letter.id, letter);
    if (letter.action === 'kept') return;
    const { ReceiptHandle } = message;
    await call(cell.sqs.send(new DeleteMessageCommand({ QueueUrl, ReceiptHandle })));
    kept.delete(letter.id);
  };
  try {
    while (letters.size < depth && kept.size < mostKept) {
      const receive = new ReceiveMessageCommand({
        QueueUrl,
        MaxNumberOfMessages: 10,
        WaitTimeSeconds: 1,
        VisibilityTimeout: hiddenSeconds,
        MessageSystemAttributeNames: ['SentTimestamp'],
      });
      const { Messages = [] } = await call(cell.sqs.send(receive));
      if (Messages.length === 0) break;
      for (const { MessageId = '', ReceiptHandle } of Messages) kept.set(MessageId, ReceiptHandle);
      for (const message of Messages) await settle(message);
      sorting.progress(Messages.length);
    }
  } finally {
    await pLimit(10).map([...kept.values()], (ReceiptHandle) =>
      call(
        cell.sqs.send(
          new ChangeMessageVisibilityCommand({ QueueUrl, ReceiptHandle, VisibilityTimeout: 0 }),
        ),
      ),
    );
  }
  return { letters: [...letters.values()], unseen: Math.max(0, depth - letters.size) };
}

async function sortOne(
  cell: Cell,
  { cluster, url }: Box,
  message: Message,
  sorting: Sorting,
): Promise<Letter> {
  const { MessageId: id = '', Body: body = '', Attributes } = message;
  const { again, ...diagnosis } = (cluster === undefined ? diagnoseForNotify : diagnoseForCluster)(
    body,
  );
  const sent = new Date(Number(Attributes?.SentTimestamp ?? 0)).toISOString();
  const letter = { id, cluster, sent, bytes: Buffer.byteLength(body), ...diagnosis };
  const action = sorting.actionFor(letter);
  if (action !== 'redriven') return { ...letter, action };
  if (again) await cell.send(url, [again]);
  return { ...letter, action: again ? action : 'kept' };
}
