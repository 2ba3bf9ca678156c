/** A failure that may pass by itself. The message goes into status as it is: keep values out. */
export class RetryableError extends Error {
  override name = 'RetryableError';
  readonly reason: string;

  constructor(reason: string, message: string) {
    super(message);
    this.reason = reason;
  }
}

/** Puts a reconcile off, so that others get their turn. It is no failure, and status stays as it is. */
export class Postponed extends RetryableError {
  override name = 'Postponed';
  readonly seconds: number;

  constructor(seconds: number, message: string) {
    super('Postponed', message);
    this.seconds = seconds;
  }
}

/**
 * A failure that lasts until the object, or something that the reconcile read, changes. It is not
 * retried. The message goes into status as it is: keep values out.
 */
export class TerminalError extends Error {
  override name = 'TerminalError';
  readonly reason: string;

  constructor(reason: string, message: string) {
    super(message);
    this.reason = reason;
  }
}
