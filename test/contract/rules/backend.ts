import { randomUUID } from 'node:crypto';
import { beforeEach, expect, test } from '@jest/globals';
import { shownVersion } from '../../../src/providers/store.ts';
import { missing } from '../../../src/shared/unstable.ts';

export default function backend(open) {
  const { signal } = new AbortController();
  let store, put, remove, path, key;
  beforeEach(() => {
    ({ store, put, remove } = open());
    path = `${randomUUID()}/`;
    key = `${path}db`;
  });
  const read = () => store.read({ key }, signal);
  const check = () => store.versions([{ ref: { key } }], signal)[0];

  test('a check gives the version that a read does', async () => {
    await put(key, 'one');
    const { bytes, version } = await read();
    expect(Buffer.from(bytes).toString()).toBe('one');
    expect([await check(), (await read()).version]).toEqual([version, version]);
  });

  test('no version comes back: not with its value, nor after a re-creation', async () => {
    const versionOf = async (text) => {
      await put(key, text);
      return check();
    };
    const versions = [await versionOf('one'), await versionOf('two'), await versionOf('one')];
    await remove(key);
    expect(new Set([...versions, await versionOf('one'), missing]).size).toBe(5);
  });

  test('an old version is served until its key is deleted', async () => {
    await put(key, 'one');
    const first = await read();
    const readOld = () => store.readOld({ key }, shownVersion(first.version), signal);
    await put(key, 'two');
    expect(await readOld()).toMatchObject({
      version: first.version,
      bytes: first.bytes,
    });
    await remove(key);
    await put(key, 'one');
    expect(await readOld()).toBeUndefined();
  });

  test('a key that never was, or is deleted, is missing and no error', async () => {
    expect([await read(), await check()]).toEqual([undefined, missing]);
    await put(key, 'one');
    await remove(key);
    expect([await read(), await check()]).toEqual([undefined, missing]);
  });

  test('a search gives the keys that are under its path now', async () => {
    for (const each of [key, `${path}gone`, `${path}deep/er`, `x${key}`]) await put(each, 'one');
    await remove(`${path}gone`);
    const found = await Array.fromAsync(store.list({ path, tags: {} }, signal));
    expect(found.flatMap((each) => each?.key ?? []).sort()).toEqual([key, `${path}deep/er`]);
  });
}
