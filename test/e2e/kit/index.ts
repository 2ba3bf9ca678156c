import { describe } from '@jest/globals';
import children from './children.ts';
import context from './context.ts';
import otherKinds from './other-kinds.ts';
import patches from './patches.ts';
import sharing from './sharing.ts';

export default function suite(fleet) {
  fleet.startSuite('kit', {
    app: 'test/fixtures/kit-app.ts',
    // Leaves a controller 8 of an invocation's 20 seconds.
    settings: { reserveSeconds: 12, busySeconds: 1 },
  });

  describe('a generating handler', () => children(fleet));
  describe('an outcome', () => patches(fleet));
  describe('controllers that share a kind', () => sharing(fleet));
  describe("a controller of a kind that is not the app's", () => otherKinds(fleet));
  describe('the context', () => context(fleet));
}
