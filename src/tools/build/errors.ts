/** A fault whose message tells the user all there is to tell, so no stack is shown. */
export class UserError extends Error {
  override name = 'UserError';
}

/** The system's word on a path that cannot be read or written names the cause well enough. */
export function withFileErrors<T>(work: () => Promise<T>): Promise<T> {
  return work().catch((error: unknown) => {
    throw error instanceof Error && 'syscall' in error ? new UserError(error.message) : error;
  });
}
