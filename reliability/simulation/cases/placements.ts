// A hub and its member.
import type { Cases } from './stage.ts';

export const placementCases: Cases = {
  async 'a request that is in status, and was never sent, is sent again'(stage) {
    stage.input();
    await stage.pass(60);
    stage.race('status', 'answer', () => stage.system.cause('functions are killed', 0));
    stage.act({ do: 'set Spread', name: 'r', spec: { input: 'i1', children: ['one'] } });
    await stage.expectConvergedIn(130);
  },
};
