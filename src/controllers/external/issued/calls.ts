import type {
  Issued,
  Issuer,
  IssuerContext,
  LoginState,
} from '../../../generators/define-issuer.ts';
import { throwWithoutValues } from '../../../providers/faults.ts';
import { authorize } from '../../../providers/grants.ts';
import { TerminalError, type Context, type Live } from '../../../shared/index.ts';
import type { Clock } from '../../../shared/util/system.ts';
import { tenantOf, type CredentialKind } from '../credentials.ts';
import type { IssueRequest } from '../kinds/generator-state.ts';

/** The calls to the server behind one request. Each checks the grants, and fails without values. */
export interface IssuerCalls {
  issue(reserve: (lease: string) => Promise<void>): Promise<Issued>;
  renew(lease: string): Promise<number | undefined>;
  keepLogin(lease: string | undefined): Promise<LoginState | undefined>;
  revoke(lease: string): Promise<void>;
}

export interface IssuerOptions {
  issuers: readonly Issuer[];
  clock: Clock;
}

export function issuerCalls(
  { generator, kind, spec: given }: IssueRequest,
  { apiVersion, metadata: { namespace } }: Live,
  ctx: Context<CredentialKind>,
  { issuers, clock }: IssuerOptions,
): IssuerCalls {
  const issuer = issuers.find((each) => each.kind === kind);
  const parsed = issuer?.schema.safeParse(given);
  if (!issuer || !parsed?.success)
    throw new TerminalError('InvalidGenerator', `${generator} is not a valid ${kind}.`);
  const spec = parsed.data;
  const object = {
    apiVersion,
    kind,
    metadata: { namespace, name: generator.replace(/^\w+ /, '') },
  };
  const context: IssuerContext = {
    ...tenantOf(object, namespace, ctx),
    clock,
    signal: ctx.signal,
    // What is issued goes to a tenant with its whole life, so no login is shared.
    shared: (Class) => new Class(clock),
  };
  const call = <T>(generators: string[], work: () => Promise<T> | T): Promise<T> =>
    Promise.try(() => {
      authorize(context, { generators, ...issuer.grant.needs(spec) });
      return work();
    }).catch(throwWithoutValues);
  return {
    issue: (reserve) => call([kind], () => issuer.issue(spec, { ...context, reserve })),
    renew: (lease) => call([kind], () => issuer.renew?.(spec, lease, context)),
    keepLogin: (lease) => call([kind], () => issuer.keepLogin?.(spec, lease, context)),
    // A namespace that may no longer have credentials can still give them back.
    revoke: (lease) => call([], () => issuer.revoke?.(spec, lease, context)),
  };
}
