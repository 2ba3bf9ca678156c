import { chmod, mkdir, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { InputError, messageOf } from '../tools/generate/errors.ts';

/** The file appears whole, or stays as it was. It keeps its mode, and a link to it stays a link. */
export const save = (file: string, text: string): Promise<void> => saveAll(new Map([[file, text]]));

/** None takes its place until all are written. */
export async function saveAll(texts: ReadonlyMap<string, string>): Promise<void> {
  const drafts: { file: string; target: string; draft: string }[] = [];
  const refuse =
    (file: string) =>
    (error: unknown): never => {
      throw new InputError(`Cannot write ${file}: ${messageOf(error)}`);
    };
  try {
    for (const [file, text] of texts) {
      const target = await realpath(file).catch(() => file);
      const draft = `${target}.${process.pid}.tmp`;
      drafts.push({ file, target, draft });
      await writeDraft(draft, target, text).catch(refuse(file));
    }
    for (const { file, target, draft } of drafts) await rename(draft, target).catch(refuse(file));
  } catch (error) {
    for (const { draft } of drafts) await rm(draft, { force: true }).catch(() => undefined);
    throw error;
  }
}

async function writeDraft(draft: string, target: string, text: string): Promise<void> {
  const before = await stat(target).catch(() => undefined);
  await mkdir(dirname(target), { recursive: true });
  await writeFile(draft, text, { mode: before?.mode });
  if (before) await chmod(draft, before.mode);
}
