import type { Fleet } from '../fleet.ts';
import { checks } from './checks.ts';
import { checkEvents } from './events.ts';
import { gather } from './evidence.ts';
import { links, type Check, type Link } from './links.ts';

/** The CLI's JSON, so fields may only be added. */
export interface Examination {
  cluster: string;
  links: ({ link: Link } & Check)[];
  /** The first that is broken. */
  fault?: { link: Link; cause: string; mend: string };
}

export async function examine(fleet: Fleet, signal: AbortSignal): Promise<Examination[]> {
  const [events, ...all] = await Promise.all([
    checkEvents(fleet.cell, signal),
    ...fleet.entries.map((entry) => gather(fleet, entry, signal)),
  ]);
  return all.map((evidence) => {
    const checked = links.map((link) => ({
      link,
      ...(link === 'events' ? events : checks[link](evidence)),
    }));
    const first = checked.find((each) => each.state === 'broken');
    const fault = first && { link: first.link, cause: first.cause, mend: first.mend };
    return { cluster: evidence.entry.name, links: checked, fault };
  });
}
