// Why a message is a dead letter. A body that cannot be read may hold anything, so none is ever quoted.
import { providers } from '../../../providers/index.ts';
import { changeReader } from '../../../providers/lookup.ts';
import { jsonOf } from '../../../shared/util/json.ts';
import { fifoEnvelope, subjectOf } from '../../../shared/messages/cluster-message.ts';
import { NotifyMessage } from '../../../shared/messages/notify-message.ts';
import type { Envelope } from '../../../shared/messages/queues.ts';
import { readClusterMessage } from '../../../shared/messages/read.ts';
import { systemRandom } from '../../../shared/util/system.ts';

export interface Diagnosis {
  cause: 'Unreadable' | 'PutOff' | 'Unfinished';
  /** The object or the source, if that can be told. */
  about?: string;
  explanation: string;
  /** What to send to its queue, if that would help. */
  again?: Envelope;
}

const unreadable = (fault: string): Diagnosis => ({
  cause: 'Unreadable',
  explanation: `${fault} If a later release sent it, upgrade the functions and this command. Otherwise find out who can send to the queue, and discard it.`,
});

export function diagnoseForCluster(body: string): Diagnosis {
  const { message, fault } = readClusterMessage(body);
  if (!message) return unreadable(fault);
  const common = {
    about: subjectOf(message),
    again: fifoEnvelope({ ...message, attempt: undefined }, systemRandom),
  };
  if (message.attempt) {
    const explanation = `It was postponed ${message.attempt} times, because the API server, the ledger or the registry did not answer. Run doctor, then redrive it.`;
    return { ...common, cause: 'PutOff', explanation };
  }
  const explanation =
    "Each invocation that handled this message crashed, ran out of time or was throttled, perhaps through another object of its batch. Find the cause in the function's log and fix it, then redrive the message.";
  return { ...common, cause: 'Unfinished', explanation };
}

export function diagnoseForNotify(body: string): Diagnosis {
  const json = jsonOf(body);
  const message = NotifyMessage.safeParse(json).data;
  const about = message
    ? message.type === 'later'
      ? subjectOf(message.message)
      : message.topic
    : changeReader(providers)(json, [])?.[0]?.location;
  if (about === undefined)
    return unreadable('It is not a message or change event that this release knows.');
  const explanation =
    "The function notify could not pass it on: the ledger, the registry or a cluster's queue did not answer. Run doctor, then redrive it.";
  return { cause: 'Unfinished', about, explanation, again: { body } };
}
