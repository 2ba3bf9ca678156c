import { connect } from '../tools/generate/api-server.ts';
import type { Crd } from '../tools/generate/crd.ts';
import { kindsModule } from '../tools/generate/declarations.ts';
import { InputError } from '../tools/generate/errors.ts';
import { crdsInCluster } from '../tools/generate/from-cluster.ts';
import { crdsInFiles } from '../tools/generate/manifests.ts';
import { chosenKinds, parseChoice, type Choice } from '../tools/generate/selection.ts';
import { print } from './print.ts';
import { save } from './save.ts';

export interface GenerateOptions {
  fromCluster?: boolean;
  context?: string;
  crd?: string[];
  output?: string;
}

export async function generate(paths: string[], options: GenerateOptions): Promise<void> {
  const { output = '-', crd = [] } = options;
  // Also keeps `--output crds/*.yaml` from overwriting the first of them.
  if (output !== '-' && !/\.[cm]?ts$/.test(output)) {
    throw new InputError(`--output takes the name of a .ts file, not "${output}".`);
  }
  const choices = crd.map(parseChoice);
  const source = kindsModule(chosenKinds(await read(paths, choices, options), choices));
  await (output === '-' ? print(source) : save(output, source));
}

async function read(paths: string[], choices: Choice[], options: GenerateOptions): Promise<Crd[]> {
  if (options.fromCluster) {
    if (paths.length === 0) return crdsInCluster(await connect(options.context), choices);
    throw new InputError('--from-cluster takes no files. Choose CRDs with --crd NAME.');
  }
  if (options.context !== undefined) throw new InputError('--context goes with --from-cluster.');
  if (paths.length > 0) return crdsInFiles(paths);
  throw new InputError('Give the files of the CRDs, - for standard input, or --from-cluster.');
}
