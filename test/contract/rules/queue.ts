import { beforeEach, expect, test } from '@jest/globals';
import { queueSettings } from '../../../src/tools/build/infrastructure.ts';
import { eventually } from '../../support/eventually.ts';

const bodiesOf = (deliveries) => deliveries.map(({ body }) => body);

export default function queue(open) {
  let fifo;
  beforeEach(async () => {
    fifo = await open();
  });
  /** A body's first letter is its group. */
  const envelope = (body, deduplicationId = body) => ({ body, groupId: body[0], deduplicationId });
  const send = (...bodies) => fifo.send(bodies.map((body) => envelope(body)));

  /** A batch of SQS or of the model may hold several of a group, and one of the stand-in never does. */
  async function drain(count) {
    const all = [];
    await eventually(async () => {
      const batch = await fifo.receive(10);
      for (const { receipt } of batch) await fifo.delete(receipt);
      expect(all.push(...batch)).toBe(count);
    });
    return all;
  }

  test('each group comes in the order in which it was sent', async () => {
    await send('a1', 'b1', 'a2', 'b2', 'a3');
    const groups = Map.groupBy(await drain(5), ({ groupId }) => groupId);
    expect(bodiesOf(groups.get('a'))).toEqual(['a1', 'a2', 'a3']);
    expect(bodiesOf(groups.get('b'))).toEqual(['b1', 'b2']);
  });

  test('a message in flight holds up its own group, and no other', async () => {
    await send('a1');
    const [{ receipt }] = await fifo.receive(10);
    await send('a2', 'b1');
    expect(bodiesOf(await fifo.receive(10))).toEqual(['b1']);
    await fifo.delete(receipt);
    expect(bodiesOf(await fifo.receive(10))).toEqual(['a2']);
  });

  test('a deduplication id swallows a second message, even once the first is deleted', async () => {
    await fifo.send([envelope('a1', 'same')]);
    await fifo.delete((await fifo.receive(10))[0].receipt);
    await fifo.send([envelope('a2', 'same'), envelope('a1', 'fresh')]);
    expect(bodiesOf(await fifo.receive(10))).toEqual(['a1']);
  });

  test('a message whose visibility runs out comes again, counted, ahead of its group', async () => {
    await send('a1', 'a2');
    await fifo.redeliver((await fifo.receive(1))[0].receipt, 1);
    expect(await drain(2)).toMatchObject([
      { body: 'a1', receiveCount: 2 },
      { body: 'a2', receiveCount: 1 },
    ]);
  });

  test('a message that has come too often is a dead letter, and frees its group', async () => {
    await send('a1', 'a2');
    for (let count = 1; count <= queueSettings.cluster.maxReceiveCount; count++) {
      const [delivery] = await fifo.receive(1);
      expect(delivery).toMatchObject({ body: 'a1', receiveCount: count });
      await fifo.redeliver(delivery.receipt, 0);
    }
    await eventually(async () => expect(bodiesOf(await fifo.receive(1))).toEqual(['a2']));
    expect(await fifo.takeDeadLetters()).toEqual(['a1']);
  });
}
