import type { Kind, ObjectOf } from '../kube/kind.ts';
import type { Live } from '../kube/objects.ts';
import type { Context, Permit } from './context.ts';
import type {
  AnyController,
  Awaitable,
  ChildOptions,
  Controller,
  Declaration,
  Outcome,
  Readable,
  Report,
  StatusOf,
} from './controller.ts';
import type { Inferred, NoStrayFields } from './result-types.ts';

/** A controller's declaration, and its one function. */
export interface Handler<
  K extends Kind,
  Reads extends Readable,
  Owns extends Kind,
  Writes extends Permit,
  Result,
> extends Declaration<K, Reads, Writes> {
  handle: (object: Live<ObjectOf<K>>, ctx: Context<Reads | Owns, Writes>) => Awaitable<Result>;
}

type AnyHandler = Handler<Kind, Readable, Kind, Permit, object>;

/** Returns an object's children, which are applied as a set and pruned, and its status. */
export function generatingHandler<
  K extends Kind,
  Owns extends Kind,
  Result extends Outcome<K, Owns>,
  Reads extends Readable = never,
  const Writes extends Permit = never,
>(
  handler: Handler<K, Reads, Owns, Writes, Inferred<Result>> &
    ChildOptions<Owns> & { owns: readonly Owns[] } & NoStrayFields<Result, Outcome<K, Owns>>,
): NoInfer<Controller<K, Reads, Owns, Writes>>;
export function generatingHandler(handler: AnyHandler): AnyController {
  return { ...handler, reconcile: handler.handle };
}

/** Returns fields of an object's status, and keeps a condition that tells how that went. */
export function statusHandler<
  K extends Kind,
  Result extends Report<StatusOf<K>>,
  Reads extends Readable = never,
  const Writes extends Permit = never,
>(
  handler: Handler<K, Reads, never, Writes, Inferred<Result>> & {
    condition: string;
  } & NoStrayFields<Result, Report<StatusOf<K>>>,
): NoInfer<Controller<K, Reads, never, Writes>>;
export function statusHandler(handler: AnyHandler): AnyController {
  return { ...handler, reconcile: handler.handle };
}

/** Runs for its effects, whenever an object or what the handler read changes. Not on deletion. */
export function changeHandler<
  K extends Kind,
  Reads extends Readable = never,
  const Writes extends Permit = never,
>(
  handler:
    | Handler<K, Reads, never, Writes, void>
    | Handler<K, Reads, never, Writes, Pick<Report, 'after'> | undefined>,
): NoInfer<Controller<K, Reads, never, Writes>> {
  return {
    ...handler,
    async reconcile(object, ctx) {
      const result = await handler.handle(object, ctx);
      return { after: result?.after };
    },
  };
}

/** Runs when an object is deleted. Every object of the kind gets a finalizer, which waits for it. */
export function removeHandler<
  K extends Kind,
  Reads extends Readable = never,
  const Writes extends Permit = never,
>(handler: Handler<K, Reads, never, Writes, void>): NoInfer<Controller<K, Reads, never, Writes>> {
  return { ...handler, reconcile: () => ({}), cleanup: handler.handle };
}
