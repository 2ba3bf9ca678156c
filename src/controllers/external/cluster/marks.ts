// A restored object may make a child before the child's own backup arrives. The child is then marked
// in advance, so that it waits for its generated values.
import { appliedKeys, type Live } from '../../../shared/index.ts';
import { generatedAnnotation, isMarked } from '../generated/mark.ts';
import type { Owner } from './children.ts';

export class Marks {
  readonly #fieldManager: string;
  /** Marked, and not served since the restore. */
  readonly #awaited: Set<string>;

  constructor({ metadata, status }: Owner, fieldManager: string) {
    const marked = new Set(metadata.annotations?.[generatedAnnotation]?.split(','));
    this.#awaited = marked.difference(new Set(status?.provisionedNamespaces));
    this.#fieldManager = fieldManager;
  }

  /** Whether the owner is to put the mark on its child in a namespace. */
  isHandedDown(namespace: string, child: Live | undefined): boolean {
    if (!child) return this.#awaited.has(namespace);
    return appliedKeys(child, this.#fieldManager, 'metadata', 'annotations').includes(
      generatedAnnotation,
    );
  }

  /** The owner's own mark. A namespace that has not been restored yet stays in it. */
  valueFor(children: readonly (Live | undefined)[]): string {
    const marked = children.flatMap((child) =>
      child && isMarked(child) ? (child.metadata.namespace ?? []) : [],
    );
    return [...this.#awaited.union(new Set(marked))].sort().join(',');
  }
}
