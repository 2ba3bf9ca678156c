// Deploys what outrigger.yaml describes, or the file that OUTRIGGER_CONFIG names.
import { dirname, resolve } from 'node:path';
import { App, Validations } from 'aws-cdk-lib';
import { AwsSolutionsChecks } from 'cdk-nag';
import { UserError } from '../../src/tools/build/errors.ts';
import { readConfig } from './config.ts';
import { defineStacks } from './stacks.ts';

try {
  const file = process.env.OUTRIGGER_CONFIG ?? 'outrigger.yaml';
  const config = readConfig(file);
  const app = new App({ outdir: process.env.CDK_OUTDIR ?? 'cdk.out' });
  defineStacks(app, { ...config, app: config.app && resolve(dirname(file), config.app) });
  Validations.of(app).addPlugins(new AwsSolutionsChecks(app));
  const { stacks } = app.synth();
  // The CDK's command sets this, and shows the warnings itself.
  if (process.env.CDK_OUTDIR === undefined) {
    for (const { level, id, entry } of stacks.flatMap(({ messages }) => messages))
      console.error(`${level} at ${id}:`, entry.data);
    console.log(`Wrote ${stacks.map(({ id }) => id).join(', ')} to cdk.out`);
  }
} catch (error) {
  if (!(error instanceof UserError)) throw error;
  console.error(`outrigger: ${error.message}`);
  process.exitCode = 1;
}
