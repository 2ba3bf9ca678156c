// `outrigger`: the kit. The backends and the bundled controllers use it as any app does.
import './kube/schema-keywords.ts';

export { appliedKeys } from './apply/field-sets.ts';
export { KubeError } from './kube/errors.ts';
export type { Client } from './kube/kind-client.ts';
export { existingKind } from './kube/kind.ts';
export type { Kind, ManifestOf, ObjectOf } from './kube/kind.ts';
export type { KubeObject, Live, ObjectMeta } from './kube/objects.ts';
export { externalName, fieldAt } from './references/extractors.ts';
export { resolveReference, resolveReferences } from './references/resolve.ts';
export { Reference, referenceFields, referenceListFields } from './references/schemas.ts';
export { UnresolvedError } from './references/targets.ts';
export { referenceValue } from './references/values.ts';
export { defineApp } from './kit/app.ts';
export type { App } from './kit/declarations.ts';
export type { Context } from './kit/context.ts';
export { defineController } from './kit/controller.ts';
export type { AnyController, Controller, Outcome, Share } from './kit/controller.ts';
export { defineIndex } from './kit/define-index.ts';
export type { Index } from './kit/define-index.ts';
export { defineKind } from './kit/define-kind.ts';
export type { CustomKind, CustomObject } from './kit/define-kind.ts';
export { RetryableError, TerminalError } from './kit/errors.ts';
export { changeHandler, generatingHandler, removeHandler, statusHandler } from './kit/handlers.ts';
