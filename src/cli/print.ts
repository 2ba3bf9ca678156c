import { errorName } from '../shared/util/errors.ts';

// Each write hears of its own failure, and an event that nobody hears of would end the process.
process.stdout.on('error', () => undefined);

/** Resolves to false once a reader such as `head` has seen enough. */
export function print(text: string): Promise<boolean> {
  return new Promise((resolve, reject) => {
    process.stdout.write(text, (error) => {
      if (!error || errorName(error) === 'EPIPE') resolve(!error);
      else reject(error);
    });
  });
}
