import { awsEnvironment } from '../../src/local/aws/account.ts';
import { ensureTools } from '../../src/local/tools.ts';

/** Installing can take minutes, which must not count against the first test's time. */
export default async function install() {
  // Nothing listens there: a client that a test forgot to point at its stack gets nowhere.
  Object.assign(process.env, awsEnvironment('http://127.0.0.1:9', 'test'));
  await ensureTools((step) => console.error(`\n${step}`));
}
