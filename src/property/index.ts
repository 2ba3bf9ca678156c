import { valuesNamed, withTrailingSpace, type Json } from './json.ts';
import { follow } from './lookup.ts';
import { PropertyError, Work } from './work.ts';

export { PropertyError };

const longestPath = 1024;

/**
 * The field with exactly that name, or else what the name reaches as a gjson path.
 * Throws a `PropertyError` if the path is malformed or past a limit.
 */
export function propertyOf(json: Json, property: string): Json | undefined {
  if (Array.from(property).length > longestPath) {
    throw new PropertyError(`the path is longer than the limit of ${longestPath} characters`);
  }
  const work = new Work();
  const [exact] = valuesNamed(json, property, work);
  return exact ?? follow(withTrailingSpace(json), property, work);
}
