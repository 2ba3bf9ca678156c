import { expect, test } from '@jest/globals';
import { Fan } from '../../../reliability/simulation/app.ts';
import { System } from '../../../reliability/simulation/system.ts';
import { act } from '../../../reliability/simulation/user.ts';
import { World } from '../../../reliability/simulation/world.ts';

/** A Fan with a child in another namespace, and so a finalizer. The result deploys its controllers anew. */
async function deployed() {
  const world = new World(1);
  let names = ['fan'];
  const system = new System(world, ({ controllers }) => ({
    controllers: controllers.flatMap((each) => {
      if (each.kind !== Fan) return each;
      const idle = { kind: Fan, reconcile: () => ({}) };
      return names.map((name, index) => ({ ...(index === 0 ? each : idle), name }));
    }),
  }));
  const step = async (action) => {
    act(world, action);
    await world.time.pass(30);
  };
  await step({ do: 'set input', name: 'i1', value: 'one' });
  await step({ do: 'set Fan', name: 'f', spec: { input: 'i1', children: ['near', 'far'] } });
  async function deploy(...next) {
    names = next;
    system.cause('functions are killed', 0);
    system.restartWatcher(0);
    await world.time.pass(200);
  }
  return { world, step, deploy };
}

test('a controller that is renamed, again and back, writes nothing for that, and still cleans up', async () => {
  const { world, step, deploy } = await deployed();
  const before = world.objects.all();
  for (const name of ['blower', 'wind', 'fan', 'wind']) {
    await deploy(name);
    expect(world.objects.all()).toEqual(before);
  }
  await step({ do: 'delete', kind: 'Fan', name: 'f' });
  expect(world.objects.all().map(({ metadata }) => metadata.name)).toEqual(['i1']);
});

test('a controller that comes later does not pass for one that was removed, and may run in another cell', async () => {
  const { world, deploy } = await deployed();
  await deploy('fan', 'other');
  await deploy('fan');
  await deploy('fan', 'late');
  const { managedFields } = world.objects.all('Fan')[0].metadata;
  expect(managedFields.map(({ manager }) => manager)).toContain('outrigger.dev/late');
});
