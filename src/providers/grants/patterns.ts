import type { Grant } from '../../shared/unstable.ts';
import type { AwsService } from '../providers.ts';

/** Where Secrets Manager holds the clusters' kubeconfigs. Not even a grant of `*` covers it. */
export const kubeconfigFolder = 'outrigger_clusters/';

export function keysOf(grant: Grant, service: AwsService): string[] {
  return service === 'SecretsManager' ? grant.secretsManager : grant.parameterStore;
}

/** With no namespace, a pattern stands for what it would in any. */
export function expand(
  pattern: string,
  { cluster, namespace = '*' }: { cluster: { name: string }; namespace: string | undefined },
): string {
  return pattern.replaceAll('${cluster}', cluster.name).replaceAll('${namespace}', () => namespace);
}

/** As in IAM, `*` stands for any characters, slashes included. Never backtracks. */
export function matches(pattern: string, text: string): boolean {
  const [head = '', ...middle] = pattern.split('*');
  const tail = middle.pop();
  if (tail === undefined) return text === head;
  if (!text.startsWith(head)) return false;
  let position = head.length;
  for (const part of middle) {
    const found = text.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return text.slice(position).endsWith(tail);
}

/** Whether the pattern matches some text that begins so. */
export function mayMatch(pattern: string, prefix: string): boolean {
  const [head = ''] = pattern.split('*');
  return head.startsWith(prefix) || (head !== pattern && prefix.startsWith(head));
}

/** Whether the pattern matches every text that begins so. */
export function matchesAll(pattern: string, prefix: string): boolean {
  return pattern.endsWith('*') && matches(pattern, prefix);
}
