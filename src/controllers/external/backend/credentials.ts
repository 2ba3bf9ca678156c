import type { Token } from '../../../providers/providers.ts';
import { TerminalError, type Context } from '../../../shared/index.ts';
import { ConfigMap, Secret, ServiceAccount } from '../../../shared/kinds.ts';
import type { BackendObject } from '../kinds/backend.ts';
import type { KeyRef, Reference } from '../kinds/providers.ts';
import { dataOf } from '../target/kinds.ts';
import { textOf } from '../text.ts';

export const credentialKinds = [Secret, ConfigMap, ServiceAccount] as const;
export type CredentialKind = (typeof credentialKinds)[number];

/** A ClusterExternalBackend takes a credential from each reader's namespace, and there is no reader. */
export class NeedsReader extends TerminalError {
  constructor() {
    super(
      'Unverified',
      "Its credentials come from each reader's namespace, so only they can try it.",
    );
  }
}

/** Follows a backend's references for one namespace. Being reads, they wake whoever used them. */
export class Credentials {
  readonly backend: BackendObject;
  readonly namespace: string | undefined;
  readonly #ctx: Context<CredentialKind>;

  constructor(backend: BackendObject, namespace: string | undefined, ctx: Context<CredentialKind>) {
    this.backend = backend;
    this.namespace = namespace;
    this.#ctx = ctx;
  }

  /** Trimmed, since a file or `echo` leaves a line break at the end of a token. */
  async text(ref: KeyRef, kind: 'Secret' | 'ConfigMap' = 'Secret'): Promise<string> {
    const place = this.#placed(ref);
    const object = await this.#ctx.get(kind === 'Secret' ? Secret : ConfigMap, place);
    const named = `${kind} ${place.namespace}/${place.name}`;
    if (!object) throw notFound(`${named} does not exist`);
    const text = textOf(dataOf(object).get(ref.key) ?? new Uint8Array()).trim();
    if (text === '') throw notFound(`${named} has nothing under the key ${ref.key}`);
    return text;
  }

  async account(
    ref: Reference,
  ): Promise<{ annotations: Record<string, string>; token(audiences: string[]): Token }> {
    const place = this.#placed(ref);
    const account = await this.#ctx.get(ServiceAccount, place);
    if (!account) throw notFound(`ServiceAccount ${place.namespace}/${place.name} does not exist`);
    const { uid, annotations = {} } = account.metadata;
    return {
      annotations,
      token: (audiences) => ({
        id: JSON.stringify([uid, audiences]),
        request: () => this.#ctx.token(place, audiences),
      }),
    };
  }

  #placed({ name, namespace = this.namespace }: Reference): Required<Reference> {
    const home = this.backend.metadata.namespace;
    if (namespace === undefined) throw new NeedsReader();
    if (home === undefined || namespace === home) return { namespace, name };
    throw new TerminalError(
      'Forbidden',
      `An ExternalBackend cannot use ${name} of the namespace ${namespace}. Copy it here, or use a ClusterExternalBackend.`,
    );
  }
}

function notFound(fault: string): TerminalError {
  return new TerminalError('CredentialNotFound', `${fault}. Create it, or correct the backend.`);
}
