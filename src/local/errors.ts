/** A fault of the local stack whose message tells the user all there is to tell. */
export class StackError extends Error {
  override name = 'StackError';
}
