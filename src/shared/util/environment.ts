import * as z from 'zod';
import { jsonOf } from './json.ts';

/** An environment variable that holds JSON. */
export function jsonVariable<T>(schema: z.ZodType<T>): z.ZodType<T, string> {
  const isJson = (value: unknown): boolean => value !== undefined;
  return z.string().transform(jsonOf).refine(isJson, 'Not valid JSON').pipe(schema);
}

/** Throws an error that names every variable that is missing or wrong. */
export function readEnvironment<T>(schema: z.ZodType<T>): T {
  const result = schema.safeParse(process.env);
  if (result.success) return result.data;
  throw new Error(`The environment is not as expected:\n${z.prettifyError(result.error)}`);
}
