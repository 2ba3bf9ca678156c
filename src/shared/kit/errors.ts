/** A failure that may pass by itself. The message goes into status as it is: keep values out. */
export class RetryableError extends Error {
  override name = 'RetryableError';
  readonly reason: string;

  constructor(reason: string, message: string) {
    super(message);
    this.reason = reason;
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
