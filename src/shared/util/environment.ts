import * as z from 'zod';

/** An environment variable that holds JSON. */
export function jsonVariable<T>(schema: z.ZodType<T>): z.ZodType<T, string> {
  const parse = (text: string, context: z.RefinementCtx): unknown => {
    try {
      return JSON.parse(text);
    } catch {
      context.addIssue('Not valid JSON');
      return z.NEVER;
    }
  };
  return z.string().transform(parse).pipe(schema);
}

/** Throws an error that names every variable that is missing or wrong. */
export function readEnvironment<T>(schema: z.ZodType<T>): T {
  const result = schema.safeParse(process.env);
  if (result.success) return result.data;
  throw new Error(`The environment is not as expected:\n${z.prettifyError(result.error)}`);
}
