// Compares the public API with the reports in api/ or, with --update, writes them anew.
import { execFileSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Extractor, ExtractorConfig, ExtractorLogLevel } from '@microsoft/api-extractor';
import manifest from '../package.json' with { type: 'json' };

const scratch = resolve('.outrigger/api');
const update = process.argv.includes('--update');

/** Entries share types, so they share a report. Each is a namespace in it. */
function isCurrent(report: string, entries: string[], includeForgottenExports: boolean): boolean {
  const barrel = resolve(scratch, `${report}.d.ts`);
  const lines = Object.entries(manifest.exports)
    .filter(([entry]) => entries.includes(entry))
    .map(([entry, { default: file }]) => {
      const name = entry === '.' ? 'outrigger' : entry.slice('./'.length);
      return `import * as ${name} from '${file.replace('/dist', '')}';\nexport { ${name} };\n`;
    });
  writeFileSync(barrel, lines.join(''));

  const quiet = { logLevel: ExtractorLogLevel.None };
  const compilerOptions = {
    module: 'nodenext',
    target: 'es2024',
    strict: true,
    skipLibCheck: true,
    types: ['node'],
  };
  const config = ExtractorConfig.prepare({
    configObjectFullPath: undefined,
    packageJsonFullPath: resolve('package.json'),
    configObject: {
      projectFolder: resolve(),
      mainEntryPointFilePath: barrel,
      newlineKind: 'lf',
      compiler: { overrideTsconfig: { compilerOptions, files: [barrel] } },
      apiReport: {
        enabled: true,
        reportFileName: report,
        reportFolder: resolve('api'),
        reportTempFolder: scratch,
        includeForgottenExports,
      },
      messages: {
        extractorMessageReporting: { default: quiet },
        tsdocMessageReporting: { default: quiet },
      },
    },
  });
  const { succeeded } = Extractor.invoke(config, {
    localBuild: update,
    printApiReportDiff: !update,
    messageCallback(message) {
      message.handled =
        !message.messageId.includes('diff') && message.logLevel !== ExtractorLogLevel.Error;
    },
  });
  return succeeded;
}

rmSync(scratch, { recursive: true, force: true });
execFileSync(
  'tsc',
  ['--project', 'tsconfig.dist.json', '--emitDeclarationOnly', '--noCheck', '--outDir', scratch],
  { stdio: 'inherit' },
);

const kit = Object.keys(manifest.exports).filter((entry) => entry !== './kinds');
// The kinds' nested types are generated, and a test holds them to the API server's.
const results = [isCurrent('outrigger', kit, true), isCurrent('kinds', ['./kinds'], false)];
if (results.includes(false)) {
  console.error('The public API differs from its report. If that is meant, run `npm run api`.');
  process.exitCode = 1;
}
