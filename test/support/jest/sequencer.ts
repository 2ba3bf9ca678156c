import Sequencer from '@jest/test-sequencer';

const order = [
  /e2e\/fleet/,
  /e2e\/(apps|hosts|one-cluster)/,
  /e2e\/(installed|manual)/,
  /e2e\/(?!construct)/,
  /website\/stack|unit\/.*(simulation|cdk|build)/,
  /^(?!.*e2e\/construct)/,
  /./,
];

/**
 * With no timings from an earlier run, jest goes by size, and a long file would run last and alone.
 * The test of the construct needs what the others have recorded.
 */
export default class StacksFirst extends Sequencer {
  async sort(tests) {
    const rank = ({ path }) => order.findIndex((pattern) => pattern.test(path));
    return (await super.sort(tests)).sort((a, b) => rank(a) - rank(b));
  }
}
