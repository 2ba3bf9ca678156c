// `import/no-cycle` passes over `import()`, which tangles files just as well.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import type { Rule } from '@oxlint/plugins';
import ts from 'typescript';

const importsByFile = new Map<string, string[]>();

function importsIn(file: string, text: string): string[] {
  return ts
    .preProcessFile(text)
    .importedFiles.filter(({ fileName }) => fileName.startsWith('.'))
    .map(({ fileName }) => resolve(dirname(file), fileName));
}

function importsOf(file: string): string[] {
  if (!importsByFile.has(file) && existsSync(file))
    importsByFile.set(file, importsIn(file, readFileSync(file, 'utf8')));
  return importsByFile.get(file) ?? [];
}

/** The shortest way by imports from a file back to itself. */
function cycleThrough(start: string): string[] | undefined {
  // The map grows as it is walked.
  const ways = new Map([[start, [start]]]);
  for (const [file, way] of ways) {
    for (const next of importsOf(file)) {
      if (next === start) return [...way, next];
      if (!ways.has(next)) ways.set(next, [...way, next]);
    }
  }
  return undefined;
}

export const noImportCycles: Rule = {
  create: (context) => ({
    Program(node) {
      const { cwd, filename, sourceCode } = context;
      importsByFile.set(filename, importsIn(filename, sourceCode.text));
      const cycle = cycleThrough(filename)?.map((file) => relative(cwd, file));
      if (cycle)
        context.report({
          node,
          message: `Import cycle: ${cycle.join(' → ')}`,
        });
    },
  }),
};
