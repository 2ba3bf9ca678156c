/** A path that is past a limit, or that cannot be read. The message never quotes a value. */
export class PropertyError extends Error {
  override name = 'PropertyError';
}

const mostSteps = 1_000_000;
const charactersPerStep = 8;

/** What one lookup may still do. It counts steps, not time, so that a path always fares the same. */
export class Work {
  #left = mostSteps;

  /** A step is about one value visited, or one character of a new value. */
  spend(steps: number): void {
    this.#left -= steps;
    if (this.#left < 0) {
      throw new PropertyError(
        `the path needs more than the limit of ${mostSteps.toLocaleString('en')} steps of work`,
      );
    }
  }

  /** For text that is only read or copied. */
  scan(characters: number): void {
    this.spend(characters / charactersPerStep);
  }
}
