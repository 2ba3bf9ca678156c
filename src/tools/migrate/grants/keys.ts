// The patterns that cover what an entry reads from AWS, and no more.
import {
  parameterAddress,
  parameterFolder,
  secretAddress,
  secretPrefix,
} from '../../../providers/aws/addresses.ts';
import type { Address } from '../../../providers/grants/check.ts';
import type {
  DataEntry,
  DataFromEntry,
  Find,
} from '../../../controllers/external/kinds/entries.ts';
import type { Aws } from '../../../controllers/external/kinds/providers.ts';
import { TerminalError } from '../../../shared/index.ts';

/** The name is a pattern. The account is empty unless an ARN gives it. */
export function keyPatternOf(entry: DataEntry | DataFromEntry, aws: Aws): Address {
  const { service, region, prefix = '' } = aws;
  const home = { account: '', region };
  const isParameter = service === 'ParameterStore';
  if ('find' in entry && entry.find) {
    return { service, ...home, name: `${startOfMatches(entry.find, isParameter)}*` };
  }
  const { key } = ('remoteRef' in entry ? entry.remoteRef : entry.extract) ?? {};
  if (key === undefined) throw new TerminalError('Unknown', 'Only the cluster knows its keyRef.');
  if (!isParameter) return secretAddress(prefix + key, home);
  const isFolder = !('remoteRef' in entry) && key.endsWith('/');
  if (isFolder) return { service, ...home, name: `${parameterFolder(prefix + key)}*` };
  return parameterAddress(prefix + key, home);
}

/** The letters with which an anchored pattern begins, less one that a quantifier follows. */
const literalStart = /^\^([\w/-]*)(?![*?{])[^|]*$/;

function startOfMatches({ path = '', name }: Find, isParameter: boolean): string {
  const searched = isParameter ? parameterFolder(path) : secretPrefix(path);
  const [, literal = ''] = literalStart.exec(name?.regexp ?? '') ?? [];
  return literal.startsWith(searched) ? literal : searched;
}
