import { expect, test } from '@jest/globals';
import { searchRef } from '../../../src/providers/views.ts';
import { fresh, sandboxOf, signal } from './direct.ts';

const provider = { aws: { service: 'ParameterStore', region: 'us-east-1' } };

export default function parameterStore(fleet) {
  const open = async () => (await sandboxOf(fleet))(provider);
  const search = ({ names }, path, tags = {}) =>
    names.read(searchRef({ path, tags }), signal, fresh);

  const namesIn = async (...query) =>
    (await search(await open(), ...query)).value.map(({ rest }) => rest);
  const actionsOn = (folder) => [
    ...new Set(fleet.backendCalls(folder).map(({ action }) => action)),
  ];

  test('is listed by a role that has only ssm:GetParameter*, with nothing decrypted', async () => {
    for (const name of ['a', 'deep/b']) await fleet.put(`/shared/by-path/${name}`, 'plain text');
    fleet.failCalls('/shared/by-path', 'AccessDeniedException', 'DescribeParameters');
    expect(await namesIn('/shared/by-path')).toEqual(['a', 'deep/b']);
    const requests = fleet
      .backendCalls('/shared/by-path')
      .map(({ request }) => JSON.parse(request));
    expect(requests.filter(({ WithDecryption }) => WithDecryption !== false)).toEqual([]);
  });

  test('is listed by a role that has only DescribeParameters, and names both to one that has neither', async () => {
    await fleet.put('/shared/described/a', 'v');
    fleet.failCalls('/shared/described', 'AccessDeniedException', 'GetParametersByPath');
    expect(await namesIn('/shared/described')).toEqual(['a']);
    fleet.failCalls('/shared/described', 'AccessDeniedException');
    await expect(namesIn('/shared/described')).rejects.toThrow(
      /ssm:GetParametersByPath .* ssm:DescribeParameters/,
    );
  });

  test('that is granted in part is listed without fetching a value', async () => {
    for (const team of ['direct', 'other']) await fleet.put(`/teams/${team}/part`, 'v');
    expect(await namesIn('/teams')).toContain('direct/part');
    expect(actionsOn('"/teams')).toEqual(['DescribeParameters']);
  });

  test('marks a SecureString, in a listing and in a read', async () => {
    for (const Type of ['SecureString', 'String'])
      await fleet.parameters.putParameter({ Name: `/shared/marks/${Type}`, Type, Value: 'v' });
    const backend = await open();
    const { value: listed } = await search(backend, '/shared/marks');
    const read = await Promise.all(
      listed.map(({ key }) => backend.values.read({ key }, signal, fresh)),
    );
    expect(listed.map((each) => each.isSecureString)).toEqual([true, undefined]);
    expect(read.map(({ value }) => value.isSecureString)).toEqual([true, undefined]);
  });
}
