import { pathToFileURL } from 'node:url';
import { distinctKinds, sameKind, type Kind } from '../shared/kube/kind.ts';
import type { WatchedKind } from '../shared/messages/watch-list.ts';
import { readableKinds, type App } from '../shared/runtime/app.ts';

export async function loadApp(file: string): Promise<App> {
  const { default: app } = (await import(pathToFileURL(file).href)) as { default?: App };
  if (!app?.controllers) throw new Error(`${file} must export defineApp(…) as its default.`);
  return app;
}

/** Every kind that the app's controllers declare, once. */
export function kindsOf(app: App): Kind[] {
  return distinctKinds(app.controllers.flatMap((each) => [each.kind, ...readableKinds(each)]));
}

export function watchList(app: App): WatchedKind[] {
  const read = app.controllers.flatMap(readableKinds);
  return kindsOf(app).map((each) => {
    const { apiVersion, kind, plural, namespaced, watchFieldSelector: fieldSelector } = each;
    const hasReaders = read.some((other) => sameKind(other, each));
    return { apiVersion, kind, plural, namespaced, fieldSelector, hasReaders };
  });
}
