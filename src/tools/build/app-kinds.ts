import {
  declaredKinds,
  isWokenByStatus,
  readableKinds,
  type App,
} from '../../shared/kit/declarations.ts';
import { distinctKinds, sameKind, type Kind } from '../../shared/kube/kind.ts';
import type { WatchedKind } from '../../shared/messages/watch-list.ts';

/** Every kind that the app's controllers declare, once. */
export function kindsOf(app: App): Kind[] {
  return distinctKinds(app.controllers.flatMap(declaredKinds));
}

/** A kind that is only written through a client wakes nobody, so it is not watched. */
export function watchList(app: App): WatchedKind[] {
  const { controllers } = app;
  const read = [
    ...controllers.flatMap(readableKinds),
    ...controllers.filter((each) => isWokenByStatus(each, app)).map(({ kind }) => kind),
  ];
  const uses = controllers.flatMap((each) => [each.kind, ...readableKinds(each)]);
  return distinctKinds(uses).map((each) => {
    const { apiVersion, kind, plural, namespaced, watchFieldSelector: fieldSelector } = each;
    const hasReaders = read.some((other) => sameKind(other, each));
    const isAgreed = uses.every(
      (other) => !sameKind(other, each) || other.watchLabelSelector === each.watchLabelSelector,
    );
    const labelSelector = isAgreed ? each.watchLabelSelector : undefined;
    const mayBeAbsent = uses.every((other) => !sameKind(other, each) || other.mayBeAbsent);
    const resource = { apiVersion, kind, plural, namespaced };
    return {
      ...resource,
      fieldSelector,
      labelSelector,
      hasReaders,
      ...(mayBeAbsent && { mayBeAbsent }),
    };
  });
}
