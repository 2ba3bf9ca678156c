import { UserError } from '../../tools/build/errors.ts';
import { joinTexts, type Converted } from '../../tools/convert/manifest-text.ts';
import { type Findings, convertText } from '../../tools/convert/objects.ts';
import { visible } from '../../tools/generate/errors.ts';
import { labelOf, textOf } from '../../tools/generate/input-files.ts';
import { print } from '../print.ts';

/** Prints all or nothing, so that a pipe into kubectl never applies a part. */
export async function convert(files: string[]): Promise<void> {
  const findings: Findings = { warnings: [], errors: [] };
  const converted: Converted[][] = [];
  for (const file of files)
    converted.push(convertText(labelOf(file), await textOf(file), findings));

  for (const warning of findings.warnings) console.error(`warning: ${visible(warning)}`);
  if (findings.errors.length > 0) {
    const lines = ['These have no safe mapping, so nothing was written:', ...findings.errors];
    throw new UserError(lines.map(visible).join('\n'));
  }
  await print(joinTexts(converted.flat()));
}
