import { isUtf8 } from 'node:buffer';
import { isAscii, toBuffer } from './bytes.ts';
import { refuse } from './errors.ts';

const mebibyte = 1024 * 1024;

export const limits = {
  templateBytes: mebibyte,
  steps: 2_000_000,
  depth: 200,
  stringBytes: 4 * mebibyte,
  keyBytes: 8192,
  outputBytes: 2 * mebibyte,
};

const bytesPerStep = 32;

/**
 * Counts work instead of timing it, so that a template passes or fails alike on every machine.
 * A step is about a quarter of a microsecond, or 32 bytes of memory. Work is paid for beforehand.
 */
export class Budget {
  #steps = 0;
  #output = 0;
  #depth = 0;

  spend(steps: number): void {
    this.#steps += Math.max(steps, 0);
    if (!(this.#steps <= limits.steps)) {
      refuse(`the templates take more than ${limits.steps.toLocaleString('en')} steps`);
    }
  }

  /** For bytes that native code copies or compares. */
  scan(bytes: number): void {
    this.spend(bytes / bytesPerStep);
  }

  /** For a string that is about to be made. */
  allocate(bytes: number): void {
    checkStringSize(bytes);
    this.scan(bytes);
  }

  output(bytes: number): void {
    this.#output += bytes;
    if (this.#output > limits.outputBytes) refuse('the templates write more than 2 MiB');
  }

  nested<T>(work: () => T): T {
    checkDepth(this.#depth + 1);
    this.spend(1);
    this.#depth++;
    try {
      return work();
    } finally {
      this.#depth--;
    }
  }
}

export function checkDepth(depth: number): void {
  if (depth > limits.depth) refuse(`the nesting is deeper than ${limits.depth} levels`);
}

function checkStringSize(bytes: number): void {
  if (bytes > limits.stringBytes) refuse('a string would be longer than 4 MiB');
}

/** Builds a string whose size is not known beforehand. */
export class Writer {
  readonly budget: Budget;
  text = '';

  constructor(budget: Budget) {
    this.budget = budget;
  }

  write(part: string): void {
    checkStringSize(this.text.length + part.length);
    this.budget.scan(part.length + bytesPerStep);
    this.text += part;
  }
}

export function joined(parts: readonly string[], separator: string, budget: Budget): string {
  budget.spend(parts.length / 4);
  budget.allocate(parts.reduce((sum, part) => sum + part.length + separator.length, 0));
  return parts.join(separator);
}

/** Pays for each match, so that text with few of them stays cheap. */
export function replaced(
  text: string,
  pattern: RegExp,
  replace: (match: string) => string,
  budget: Budget,
): string {
  budget.scan(text.length * 2);
  const out = new Writer(budget);
  let end = 0;
  for (const match of text.matchAll(pattern)) {
    budget.spend(1);
    out.write(text.slice(end, match.index) + replace(match[0]));
    end = match.index + match[0].length;
  }
  out.write(text.slice(end));
  return out.text;
}

/** What `decode` and `encode` cost for these bytes. They are slow only on what is not UTF-8. */
export function decodingSteps(bytes: string): number {
  if (isAscii(bytes)) return bytes.length / bytesPerStep;
  return isUtf8(toBuffer(bytes)) ? 2 + bytes.length / 8 : 2 + bytes.length * 2;
}
