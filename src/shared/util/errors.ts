/**
 * Names an error without its message, which may quote what was sent or parsed: the system's code
 * (`ECONNREFUSED`) or else the error's class (`ThrottlingException`).
 */
export function errorName(error: unknown): string {
  if (typeof error !== 'object' || error === null) return 'a thrown value that is not an Error';
  if ('code' in error && typeof error.code === 'string') return error.code;
  return 'name' in error && typeof error.name === 'string' ? error.name : 'Error';
}

/** Where an error was thrown, without its message. */
export function stackFrames(error: unknown): string[] {
  if (!(error instanceof Error)) return [];
  const frames = (error.stack ?? '').split('\n').slice(error.message.split('\n').length);
  return frames.map((frame) => frame.trim()).filter((frame) => frame.startsWith('at '));
}

/** An error that `errorName` tells apart, without a class of its own. */
export function codedError(code: string, message: string): Error {
  return Object.assign(new Error(message), { code });
}
