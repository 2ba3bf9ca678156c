import { RE2JS } from 're2js';
import * as z from 'zod';
import type { CrdSchema, Refuse } from './crd-schema.ts';

/** The formats that mean the same to the API server as to zod. Its `duration`, for one, is Go's. */
const sharedFormats = ['date', 'date-time', 'email', 'ipv4', 'ipv6', 'uri', 'uuid'];

/** zod's own keywords for a schema that has no parts, without what `.meta()` adds. */
export function keywordsOf(schema: z.core.$ZodType): CrdSchema {
  const options = {
    target: 'openapi-3.0',
    io: 'input',
    metadata: z.registry<z.GlobalMeta>(),
  } as const;
  const json = z.toJSONSchema(schema, { ...options, unrepresentable: 'any' });
  return JSON.parse(JSON.stringify(json)) as CrdSchema;
}

/**
 * To judge a whole number, the server cuts the fraction off each limit, and would refuse 1 as not
 * below 1.5. What it would get wrong is left to the controller.
 */
export function numberSchema(schema: z.core.$ZodType): CrdSchema {
  const {
    exclusiveMinimum,
    exclusiveMaximum,
    multipleOf,
    allOf = [],
    ...rest
  } = keywordsOf(schema);
  const divisors = allOf.filter((each) => Number.isInteger(each.multipleOf));
  return {
    ...rest,
    ...(exclusiveMinimum && Number.isInteger(rest.minimum) && { exclusiveMinimum }),
    ...(exclusiveMaximum && Number.isInteger(rest.maximum) && { exclusiveMaximum }),
    ...(Number.isInteger(multipleOf) && { multipleOf }),
    ...(divisors.length > 0 && { allOf: divisors }),
  };
}

export function stringSchema(schema: z.core.$ZodType, refuse: Refuse): CrdSchema {
  const { minLength, maxLength, format = '' } = keywordsOf(schema);
  const patterns = regexesOf(schema).flatMap(({ regex, builtIn }) => {
    const fault = faultInGo(regex);
    // The controller still checks a format whose pattern the server is not given.
    if (fault && !builtIn)
      refuse(`${String(regex)} ${fault}. Rewrite it, or check it in .refine()`);
    return fault ? [] : goPattern(regex);
  });
  return {
    type: 'string',
    ...(minLength === undefined ? {} : { minLength }),
    ...(maxLength === undefined ? {} : { maxLength }),
    ...(sharedFormats.includes(format) && { format }),
    ...(patterns.length === 1 && { pattern: patterns[0] }),
    ...(patterns.length > 1 && { allOf: patterns.map((pattern) => ({ pattern })) }),
  };
}

function regexesOf(schema: z.core.$ZodType): { regex: RegExp; builtIn: boolean }[] {
  const { def, pattern } = schema._zod;
  if (def.type === 'template_literal' && pattern) return [{ regex: pattern, builtIn: true }];
  // A format such as z.email() is its own first check.
  return [def, ...(def.checks ?? []).map((check) => check._zod.def)].flatMap((check) =>
    'pattern' in check && check.pattern instanceof RegExp && 'format' in check
      ? { regex: check.pattern, builtIn: check.format !== 'regex' }
      : [],
  );
}

/** Go takes flags inside the pattern, and always matches by code point, as `u` does. */
function goPattern({ flags, source }: RegExp): string {
  const kept = flags.replace(/[^ims]/g, '');
  const body = source.replace(
    /\\u([\dA-F]{4})|\\u\{([\dA-F]+)\}|\\./gi,
    (escape, short?: string, long?: string) => {
      const code = short ?? long;
      // Half a surrogate pair is left for Go to refuse.
      return code === undefined || /^D[89A-F]..$/i.test(code) ? escape : `\\x{${code}}`;
    },
  );
  return kept ? `(?${kept})${body}` : body;
}

function faultInGo(regex: RegExp): string | undefined {
  const lost = /[vy]/.exec(regex.flags);
  if (lost) return `has the flag ${lost[0]}, which the API server's patterns lack`;
  // The library knows more Unicode properties than Go, which has only the short categories.
  for (const [escape, property] of regex.source.matchAll(/\\p\{([^}]*)\}|\\./gi)) {
    if (property === undefined || (regex.unicode && /^(?!Cn)[A-Z][a-z]?$/.test(property))) continue;
    return `has ${escape}, but the API server knows only categories such as \\p{Lu}, with the flag u`;
  }
  try {
    RE2JS.compile(goPattern(regex));
    return undefined;
  } catch (error) {
    const cause = error instanceof Error ? error.message.replace('error parsing regexp: ', '') : '';
    return `is not in Go's syntax, which the API server uses (${cause})`;
  }
}
