import { sortLetters, type Action, type Letter } from '../../tools/fleet/dead-letters/sort.ts';
import type { Fleet } from '../../tools/fleet/fleet.ts';
import { InputError, visible } from '../../tools/generate/errors.ts';
import { counted, note, type Report } from './report.ts';
import { age, listing } from './table.ts';

export type Verb = 'list' | 'explain' | 'redrive' | 'discard';

const actions: Record<Verb, Action> = {
  list: 'kept',
  explain: 'kept',
  redrive: 'redriven',
  discard: 'discarded',
};

const progressEvery = 100;

/** With no id, of all letters, but `discard` only of those that cannot be read. */
export async function deadLetters(fleet: Fleet, verb: Verb, ids: string[]): Promise<Report> {
  const isMeant = ({ id, cause }: Omit<Letter, 'action'>): boolean =>
    ids.length > 0 ? ids.includes(id) : verb !== 'discard' || cause === 'Unreadable';
  let told = 0;
  const { letters: all, unseen } = await sortLetters(fleet, {
    actionFor: (letter) => (isMeant(letter) ? actions[verb] : 'kept'),
    progress(count) {
      if (count - told >= progressEvery) note(`Read ${(told = count)} dead letters`);
    },
  });
  const letters = all.filter(isMeant);
  const unknown = ids.filter((id) => !letters.some((letter) => letter.id === id));
  if (letters.length === 0 && unknown.length > 0)
    throw new InputError(`There is no dead letter ${unknown.join(', ')}.`);
  for (const id of unknown) note(`There is no dead letter ${id}.`);
  if (unseen > 0)
    note(
      `${counted(unseen, 'more dead letter')} cannot be listed until these are redriven or discarded.`,
    );
  else if (all.length === 0) note('There is no dead letter.');
  const left = unseen + unknown.length + letters.filter(({ action }) => action === 'kept').length;
  return { json: { letters, unseen }, lines: linesOf(verb, letters), isWell: left === 0 };
}

function linesOf(verb: Verb, letters: Letter[]): string[] {
  if (verb === 'explain') {
    return letters.flatMap(({ id, cluster = '(notify)', about, bytes, explanation }) =>
      [`${id}  ${cluster}  ${about ?? counted(bytes, 'byte')}`, `  ${explanation}`].map(visible),
    );
  }
  return listing(letters, {
    ID: ({ id }) => id,
    CLUSTER: ({ cluster = '(notify)' }) => cluster,
    AGE: ({ sent }) => age(sent),
    CAUSE: ({ cause }) => cause,
    ABOUT: ({ about }) => about,
    ...(verb !== 'list' && {
      RESULT: ({ action }: Letter) =>
        ({ text: action, tone: action === 'kept' ? 'red' : 'green' }) as const,
    }),
  });
}
