import {
  externalName,
  fieldAt,
  resolveReference,
  TerminalError,
  UnresolvedError,
  type Context,
  type Kind,
  type KubeObject,
} from '../../../shared/index.ts';
import type { KeyRef } from '../kinds/entries.ts';
import { quoted } from '../text.ts';

/** Gives the remote key that a reference stands for. It is empty if that is optional, and not there yet. */
export type ResolveKey = (ref: KeyRef, where: string, optional: boolean) => Promise<string>;

const longestKey = 2048;

/** A remote key shows in status and in logs, so it cannot come from a Secret. */
export function checkKeyRefKinds(kinds: readonly Kind[]): void {
  const unfit = kinds.find(
    ({ apiVersion, kind, namespaced }) => !namespaced || (apiVersion === 'v1' && kind === 'Secret'),
  );
  if (unfit)
    throw new Error(`keyRefKinds cannot have ${unfit.kind}: only namespaced kinds, and no Secret.`);
}

export function keyResolver(
  from: KubeObject,
  kinds: readonly Kind[],
  ctx: Context<Kind>,
): ResolveKey {
  return async ({ apiVersion, kind, name, fieldPath }, where, optional) => {
    const to = kinds.find((each) => each.apiVersion === apiVersion && each.kind === kind);
    if (!to) {
      const allowed =
        kinds.map((each) => `${each.kind} of ${each.apiVersion}`).join(', ') || 'no kind';
      const message = `${where}: a keyRef may name ${allowed}. An operator can add ${quoted(kind)} to the app's keyRefKinds.`;
      throw new TerminalError('Forbidden', message);
    }
    const { value } = await resolveReference(ctx, from, {
      to,
      reference: { name, policy: { resolution: optional ? 'Optional' : 'Required' } },
      extract: fieldPath ? extractorAt(fieldPath, where) : externalName,
    }).catch((error: unknown) => {
      if (!(error instanceof UnresolvedError)) throw error;
      throw new TerminalError(error.reason, `${where}: ${error.message}`);
    });
    // A ConfigMap that was made from a file ends its value with a line break, and no key does.
    const key = value.trim();
    if (key.length <= longestKey && (key !== '' || optional)) return key;
    throw new TerminalError(
      'InvalidRemoteRef',
      `${where}: that field of ${kind} ${name} does not hold a valid key.`,
    );
  };
}

function extractorAt(path: string, where: string): typeof externalName {
  try {
    return fieldAt(path);
  } catch (error) {
    if (!(error instanceof Error)) throw error;
    throw new TerminalError('InvalidRemoteRef', `${where}: ${error.message}`);
  }
}
