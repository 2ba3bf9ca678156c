import * as z from 'zod';
import { errorName, stackFrames } from '../util/errors.ts';
import type { LogFields } from '../util/system.ts';
import { fieldOf } from './objects.ts';

/** The parts of a `Status` that cannot quote a value. Its messages do, so they are never shown. */
const Status = z
  .object({
    reason: z
      .string()
      .regex(/^[A-Za-z]+$/)
      .optional(),
    metadata: z.object({ continue: z.string().optional() }).optional(),
    details: z
      .object({ causes: z.array(z.object({ field: z.string().optional() })).optional() })
      .optional(),
  })
  .catch({});

/** An apply that does not fit its kind's schema gets a 500, with the paths only in the message. */
function misfitsIn(body: unknown): string[] {
  const message = fieldOf(body, 'message');
  if (typeof message !== 'string' || !message.startsWith('failed to create typed patch')) return [];
  const paths = message.matchAll(
    /(?:\): |\n +)\.(\S+): (?:field not declared|expected |duplicate )/g,
  );
  return Array.from(paths, ([, path = '']) => path.replace(/\[.*?\](?=\.|$)/g, '[]'));
}

/** What a probe finds of an API server that is within reach, and too slow. `doctor` knows it by these words. */
export const slowServer =
  'The function is connected to the API server, which is too busy to answer in time';

/** Why a fenced write was not sent. `doctor` knows it by these words. */
export const otherHolder = "Cannot write: another host may hold the cluster's Lease";

/** A request that cannot be put to an API server. Its message is safe to show. */
export class InvalidRequestError extends Error {
  override name = 'InvalidRequestError';
}

/** Its message names the fault and quotes nothing. */
export class KubeconfigError extends Error {
  override name = 'KubeconfigError';
}

/** A failed call to the API server. Its message is safe to show. */
export class KubeError extends Error {
  override name = 'KubeError';
  /** The HTTP status, if an answer came. */
  status?: number;
  /** The paths of the fields that the server objected to. */
  fields: string[] = [];
  /** @internal Lets a list go on after its snapshot has expired. */
  continueToken?: string;

  /** @internal */
  static refused(action: string, status: number, body: unknown): KubeError {
    const misfits = misfitsIn(body).sort();
    if (misfits.length > 0) {
      const error = new KubeError(
        `Cannot ${action}: it does not fit the kind's schema at ${misfits.join(', ')}`,
      );
      return Object.assign(error, { status: 422, fields: misfits });
    }
    const { reason, details, metadata } = Status.parse(body);
    const fields = [...new Set(details?.causes?.flatMap(({ field }) => field || []))].sort();
    const answer = [status, reason, fields.length > 0 && `at ${fields.join(', ')}`];
    const error = new KubeError(
      `Cannot ${action}: the API server answered ${answer.filter(Boolean).join(' ')}`,
    );
    return Object.assign(error, { status, fields, continueToken: metadata?.continue });
  }

  /** @internal */
  static unanswered(action: string, cause: unknown): KubeError {
    return new KubeError(`Cannot ${action}: no answer from the API server (${errorName(cause)})`);
  }
}

export function hasStatus(error: unknown, status: number): error is KubeError {
  return error instanceof KubeError && error.status === status;
}

/** The server has said no, so a write has not landed and never will. */
export function isRefusal(error: unknown): boolean {
  return error instanceof KubeError && (error.status ?? 500) < 500;
}

/** For `catch`: nothing, if the server answered 404. */
export function unlessNotFound(error: unknown): undefined {
  if (!hasStatus(error, 404)) throw error;
}

/** As much of an error as is safe to log. */
export function loggable(error: unknown): LogFields {
  if (error instanceof KubeError) return { cause: error.message };
  return { cause: errorName(error), stack: stackFrames(error) };
}
