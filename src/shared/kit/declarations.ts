import { sameKind, type Kind } from '../kube/kind.ts';
import type { AnyController } from './controller.ts';
import { isIndex, type Index } from './define-index.ts';

/** A controller's place among those of its kind. */
export interface Role {
  controller: AnyController;
  /** The app's other controllers of the kind. */
  siblings: readonly AnyController[];
  /** The type of the condition that tells how its passes go. Without one, it writes no status. */
  condition: string | undefined;
  /** The same for every controller of the kind, its own included. */
  conditions: readonly string[];
}

export function roleOf(controller: AnyController, all: readonly AnyController[]): Role {
  const team = all.filter(({ kind }) => sameKind(kind, controller.kind));
  const conditionOf = ({ name, kind, condition }: AnyController): string | undefined => {
    if (condition !== undefined || !kind.definition) return condition;
    return team.length > 1 ? `${pascalCase(name)}Ready` : 'Ready';
  };
  return {
    controller,
    siblings: team.filter((other) => other !== controller),
    condition: conditionOf(controller),
    conditions: team.flatMap((each) => conditionOf(each) ?? []),
  };
}

/** The only controller of a kind that the app defines has written all of its status itself. */
export function isWokenByStatus({ controller, siblings }: Role): boolean {
  return siblings.length > 0 || !controller.kind.definition;
}

/** The kinds whose objects can wake a controller that has read them. */
export function readableKinds({ reads = [], owns = [], patches = [] }: AnyController): Kind[] {
  return [...reads.map((read) => (isIndex(read) ? read.kind : read)), ...owns, ...patches];
}

/** Every kind that a controller names. */
export function declaredKinds(controller: AnyController): Kind[] {
  const { kind, writes = [] } = controller;
  return [kind, ...readableKinds(controller), ...writes.map((permit) => permit.kind)];
}

export function indexesOf({ reads = [] }: AnyController): Index[] {
  return reads.filter(isIndex);
}

function pascalCase(name: string): string {
  return name.replace(/(?:^|-)+(.)/g, (_, letter: string) => letter.toUpperCase());
}
