import { Command } from 'commander';
import { StackError } from '../local/errors.ts';
import { local } from './local.ts';

const program = new Command('outrigger')
  .description('Kubernetes controllers that run outside the cluster, on AWS Lambda')
  .showHelpAfterError();

program
  .command('local')
  .description(
    'run two clusters and the whole path between them and AWS stand-ins, on this machine',
  )
  .option('--once', 'exit after the example: 0 if it worked')
  .action(local);

try {
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof StackError ? `\noutrigger: ${error.message}` : error);
  process.exitCode = 1;
}
