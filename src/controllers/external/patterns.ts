import { TerminalError } from '../../shared/index.ts';
import { compileRegexp, PatternError, type GoRegexp } from '../../template/go-regexp.ts';

/** Compiles a regular expression of a spec. If it is faulty, or too much work, its field is blamed. */
export async function patternAt(where: string, source: string): Promise<GoRegexp> {
  const blame = (error: unknown): never => {
    if (!(error instanceof PatternError)) throw error;
    const fix = source.startsWith('*') ? ' In a regular expression, any text is .*' : '';
    throw new TerminalError('InvalidPattern', `${where}: ${error.message}.${fix}`);
  };
  const blaming = <T>(work: () => T): T => {
    try {
      return work();
    } catch (error) {
      return blame(error);
    }
  };
  const pattern = await compileRegexp(source).catch(blame);
  return {
    test: (text) => blaming(() => pattern.test(text)),
    replaceAll: (text, replacement) => blaming(() => pattern.replaceAll(text, replacement)),
  };
}
