import type { Action, Call, Race } from './steps.ts';

/** At each half of a call, gives how many ms to hold it up, if this is the half that the race is at. */
type Hold = (half: Race['holding']) => number | undefined;

/** The races that wait for their call. */
export class Races {
  #armed: { race: Race; left: number; perform: (action: Action) => void }[] = [];

  arm(race: Race, perform: (action: Action) => void): void {
    this.#armed.push({ race, left: race.skip, perform });
  }

  disarm(): void {
    this.#armed = [];
  }

  take({ sort, name }: Call): Hold | undefined {
    const due = this.#armed.find((each) => each.race.call === sort && each.left-- === 0);
    if (!due) return undefined;
    this.#armed = this.#armed.filter((each) => each !== due);
    return (half) => {
      if (half !== due.race.holding) return undefined;
      due.perform(aimedAt(name, due.race.action));
      return due.race.seconds * 1000;
    };
  }
}

/** Keys, inputs, targets and a Fan's children are each named with a letter of their own. */
function aimedAt(name: string, action: Action): Action {
  if ('key' in action) return name.startsWith('k') ? { ...action, key: name } : action;
  if (!('name' in action) || 'inMember' in action) return action;
  const isSameSort =
    !('spec' in action) && name.charAt(0) === action.name.charAt(0) && name.length > 1;
  const isParent = 'kind' in action && action.kind !== 'ConfigMap' && action.kind !== 'Secret';
  return isSameSort && !isParent ? { ...action, name } : action;
}
