// The last operator's objects that import cannot move. They stay, and so need their stores.
import { EsoSecret } from '../../../controllers/external/eso/kinds.ts';
import { isRecord } from '../../../shared/kube/objects.ts';
import { isManifest } from '../../convert/manifest-text.ts';
import { isOfLastOperator, type Found } from '../manifests.ts';
import type { InputFile } from './input-file.ts';
import { referencesOf } from './references.ts';

/** Stands for whatever objects a text holds that cannot be parsed. They may name any store. */
export function readersInText(text: string, place: string): Found[] {
  const mayRead =
    /apiVersion\W+external-secrets\.io\\?\/v1/.test(text) && /toreRef|generatorRef/.test(text);
  const object = { apiVersion: EsoSecret.apiVersion, kind: EsoSecret.kind };
  const refusal = { message: 'it cannot be read' };
  return mayRead ? [{ object, placeOf: () => place, refusal }] : [];
}

/** Those within a file's other objects, or within a chart's values. */
export function embeddedReaders({ text, found }: InputFile): Found[] {
  const byDocument = Map.groupBy(found, ({ document }) => document);
  return text.documents.flatMap((document) => {
    const objects = byDocument.get(document)?.map(({ object }) => object);
    const holders = objects?.filter((each) => !isOfLastOperator(each)) ?? [document.value()];
    return holders.flatMap((each) => readersIn(each, document.placeOf([])));
  });
}

/** A patch is no object, and an annotation may hold a copy of one. */
function readersIn(value: unknown, place: string): Found[] {
  if (typeof value === 'string') return readersInText(value, place);
  if (Array.isArray(value)) return value.flatMap((each) => readersIn(each, place));
  if (isManifest(value) && isOfLastOperator(value))
    return referencesOf(value).length > 0 ? [{ object: value, placeOf: () => place }] : [];
  return Object.entries(isRecord(value) ? value : {}).flatMap(([name, each]) =>
    /^(patches|metadata$)/.test(name) ? [] : readersIn(each, place),
  );
}
