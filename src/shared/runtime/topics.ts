import { keyText, kindText, type Key } from '../messages/key.ts';

export const objectTopic = (key: Key): string => `object/${keyText(key)}`;

/** With no namespace, the topic of lists across all of them. */
export const listTopic = (kind: Pick<Key, 'group' | 'kind'>, namespace?: string): string =>
  `list/${kindText(kind)}/${namespace ?? '*'}`;

export const sourceTopic = (location: string): string => `source/${location}`;

/** The variants of an object's topic. */
export const wholeObject = '';
export const withoutStatus = 'no-status';
