// Imports run one way between the parts of the project.
import { dirname, join, relative } from 'node:path';
import type { ESTree, Rule } from '@oxlint/plugins';
import manifest from '../../package.json' with { type: 'json' };

const shared = (...parts: string[]): string[] => parts.map((part) => `src/shared/${part}`);
const tools = (...parts: string[]): string[] => parts.map((part) => `src/tools/${part}`);

const belowKit = shared('util', 'kube', 'messages', 'apply', 'references');
/** What an app's author can import too. */
const exported = shared('index.ts', 'builders.ts', 'kinds.ts', 'unstable.ts');
const engine = ['src/shared', 'src/extensions', 'src/hosts'];
const secrets = ['src/providers', 'src/generators', 'src/controllers'];

/** What each part may import from the rest of the project. */
const mayImport: Record<string, string[]> = {
  'src/shared/util': [],
  'src/shared/kube': shared('util'),
  'src/shared/messages': shared('util', 'kube'),
  'src/shared/apply': shared('util', 'kube'),
  'src/shared/references': shared('kube'),
  'src/shared/kit': belowKit,
  'src/shared/runtime': [...belowKit, 'src/shared/kit'],
  'src/extensions/followed-secrets': ['src/shared'],
  'src/extensions/placement': ['src/shared'],
  'src/extensions/rollout-policy': ['src/shared'],
  'src/hosts': ['src/shared', 'src/extensions', 'src/watcher'],
  'src/watcher': shared('util', 'kube', 'messages'),
  'src/template': shared('util'),
  'src/property': [],
  'src/providers': [
    ...exported,
    ...shared('util', 'kube/kubeconfig.ts', 'kube/transport.ts'),
    'src/template',
    'src/property',
  ],
  'src/generators': [...exported, ...shared('util'), 'src/providers'],
  'src/controllers': [
    ...exported,
    ...shared('util'),
    ...secrets,
    'src/template',
    'src/property',
    'src/extensions/rollout-policy/api.ts',
  ],
  'src/app.ts': [...exported, 'src/controllers'],
  functions: [
    ...engine,
    'src/providers',
    'src/app.ts',
    'src/watcher',
    ...tools('fleet/summary.ts'),
  ],
  'src/tools/build': [...engine, 'src/providers'],
  'src/tools/generate': ['src/shared', ...tools('build/errors.ts')],
  'src/tools/convert': ['src/shared', ...tools('generate')],
  'src/tools/migrate': [...engine, ...secrets, ...tools('generate', 'convert')],
  'src/tools/fleet': [...engine, ...secrets, ...tools('build', 'generate', 'migrate')],
  'src/tools/run': [...engine, 'src/providers', 'src/local', ...tools('build', 'generate')],
  'src/tools/cost': ['src/shared', 'src/watcher/settings.ts', ...tools('build')],
  'src/local': [...engine, 'src/watcher', ...tools('build', 'generate')],
  'src/testing': [...engine, 'src/local'],
  'src/cli': [...engine, 'src/tools', 'src/local', 'cdk/terraform/write-module.ts'],
  cdk: tools('build'),
  template: [...exported, 'src/testing'],
  examples: [...exported, 'src/testing', 'src/controllers/index.ts', 'cdk/index.ts'],
};

const ownExports = new Map(
  Object.entries(manifest.exports).map(([path, files]) => [
    join(manifest.name, path),
    join(files['outrigger-source']),
  ]),
);

const isIn = (path: string, part: string): boolean => `${path}/`.startsWith(`${part}/`);

export const layers: Rule = {
  create(context) {
    const file = relative(join(import.meta.dirname, '../..'), context.filename);
    const [part, allowed] = Object.entries(mayImport).find(([each]) => isIn(file, each)) ?? [];
    if (!part || !allowed) return {};
    const check = (node: ESTree.Node): void => {
      const source = 'source' in node ? node.source : null;
      if (source?.type !== 'Literal' || typeof source.value !== 'string') return;
      const { value } = source;
      const target = value.startsWith('.') ? join(dirname(file), value) : ownExports.get(value);
      if (!target || [part, ...allowed].some((each) => isIn(target, each))) return;
      const message = `${part} may import: ${allowed.join(', ') || 'packages only'}.`;
      context.report({ node: source, message });
    };
    return {
      ImportDeclaration: check,
      ImportExpression: check,
      ExportAllDeclaration: check,
      ExportNamedDeclaration: check,
    };
  },
};
