// The commands that operate a fleet. Their code is loaded once one is chosen.
import { Argument, InvalidArgumentError, Option, type Command } from 'commander';
import type { Fleet } from '../../tools/fleet/fleet.ts';
import { commaSeparated, contextOption, seconds } from '../options.ts';
import type { Report, Options } from './report.ts';

/** It is copied into the status of each object that the override concerns. */
const longestReason = 200;

function reason(text: string): string {
  if (text.length <= longestReason) return text;
  throw new InvalidArgumentError(`Give up to ${longestReason} characters.`);
}

const reasonOption = new Option(
  '--reason <text>',
  `why you do this, in up to ${longestReason} characters; it is stored with your ARN`,
).argParser(reason);
const backendOption = new Option(
  '--backend <name>',
  'the store, such as SecretsManager, Vault or GCPSM (default: the only store that has the key)',
);

const aSource = 'the key as a spec writes it, such as shared/db';
const anObject = 'the object, as for kubectl, such as externalsecret/db';

const timeOption = (flag: string, description: string, fallback: string): Option =>
  new Option(`${flag} <duration>`, description)
    .argParser(seconds)
    .default(seconds(fallback), fallback);

/** An action that opens the fleet, and prints the command's report. */
function onFleet<Args extends unknown[]>(
  load: () => Promise<(fleet: Fleet, ...args: Args) => Promise<Report | undefined>>,
  more?: Partial<Options>,
): (this: Command, ...args: Args) => Promise<void> {
  return async function (...args) {
    const [{ withFleet }, command] = await Promise.all([import('./report.ts'), load()]);
    const options = { ...this.opts<Options>(), ...more };
    // A cell that only the environment names is not meant beside --standalone.
    if (options.standalone && this.getOptionValueSource('cell') === 'env') delete options.cell;
    await withFleet(options, (fleet) => command(fleet, ...args));
  };
}

export const fleetHelpGroup = 'Operating a fleet:';

/** `onStart` is called before any of them runs. */
export function addFleetCommands(program: Command, onStart: () => unknown): void {
  const group = (usage: string, description: string, parent = program): Command =>
    parent
      .command(usage, { isDefault: usage === 'list' })
      .description(description)
      .helpGroup(fleetHelpGroup);
  const command = (usage: string, description: string, parent = program): Command =>
    group(usage, description, parent)
      .addOption(
        new Option(
          '--cell <names>',
          'the cells, each as NAME or NAME@REGION (default: the only cell in the account and region)',
        )
          .env('OUTRIGGER_CELL')
          .argParser(commaSeparated),
      )
      .option(
        '--standalone',
        "work on the kubeconfig's standalone clusters, and not on a cell (default: only if there is no cell)",
      )
      .option('--profile <name>', 'the AWS profile')
      .option('--region <name>', "the cell's region")
      .option('--cluster <names>', 'only these clusters', commaSeparated)
      .addOption(contextOption('only the cluster of this kubeconfig context'))
      .addOption(
        timeOption(
          '--request-timeout',
          'how long to wait for an API server before its cluster counts as missing',
          '5s',
        ),
      )
      .option('--json', 'print JSON')
      .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
      .hook('preAction', () => void onStart());
  const across = (usage: string, description: string): Command =>
    command(usage, description)
      .option('-n, --namespace <name>', 'only this namespace')
      .addOption(
        new Option('-A, --all-namespaces', 'every namespace, which is the default').conflicts(
          'namespace',
        ),
      );
  const onObject = (usage: string, description: string): Command =>
    command(usage, description).option(
      '-n, --namespace <name>',
      "the object's namespace (default: the context's)",
    );
  const onSource = (name: string, description: string): Command =>
    command(name, description).argument('<source>', aSource).addOption(backendOption);

  across('status', "show each cluster's heartbeat, backlog, dead letters and objects").action(
    onFleet(async () => (await import('./health.ts')).status),
  );

  across('get', 'list objects across the fleet')
    .argument('[kind]', 'only this kind, named as for kubectl')
    .argument('[name]', 'only the objects with this name')
    .option('--not-ready', 'list only the objects that are not Ready, and exit 1 if there are any')
    .action(onFleet(async () => (await import('./get.ts')).get));

  across('trace', 'show which version of a source each reader has, or the sources of secret/NAME')
    .argument(
      '<source>',
      'a key such as shared/db, a pattern with *, secret/NAME or configmap/NAME',
    )
    .addOption(backendOption)
    .option('--pods', 'say whether the old version is safe to revoke')
    .option(
      '--wait',
      'wait until every reader has the latest version or, with --pods, until the old version is safe to revoke',
    )
    .addOption(timeOption('--timeout', 'how long to wait', '1h'))
    .action(onFleet(async () => (await import('./trace.ts')).trace));

  across('grants', 'show the grants, or check whether a namespace may use a key, role or server')
    .argument('[key]', "the key, the role's ARN or the server's URL to check")
    .addOption(backendOption)
    .option('--write', 'check whether the namespace may push to the key')
    .action(onFleet(async () => (await import('./grants.ts')).grants));

  across('logs', 'print the log of reconciles, for one object or for all')
    .argument('[kind/name]', anObject)
    .addOption(timeOption('--since', 'how far back to look', '1h'))
    .option('-f, --follow', 'keep printing new lines')
    .option('--audit', 'print only the audit record, which has a line for each write')
    .action(onFleet(async () => (await import('./logs.ts')).logs));

  onSource('hold', 'keep every reader of a source on the version that it has now')
    .addOption(reasonOption)
    .action(onFleet(async () => (await import('./overrides.ts')).hold));

  onSource('unhold', 'end a hold or a rollback, so that readers get new versions again')
    .addOption(reasonOption)
    .option('--force', 'end the hold even if the latest version was rolled back')
    .addOption(
      timeOption(
        '--timeout',
        'after a rollback, how long to wait for a reader to check the store',
        '2m',
      ),
    )
    .action(onFleet(async () => (await import('./overrides.ts')).unhold));

  onSource('push', "deliver a source's latest version now, skipping any hold, delay and wave")
    .addOption(reasonOption)
    .option('--force', 'deliver the version even if it was rolled back, or stopped in a wave')
    .addOption(timeOption('--timeout', 'how long to wait for the version to arrive', '2m'))
    .action(onFleet(async () => (await import('./overrides.ts')).push));

  onSource('rollback', 'move every reader of a source to an earlier version, and hold it there')
    .option(
      '--to <version>',
      'the version to go to, as history shows it (default: the version before the latest)',
    )
    .option('--dry-run', 'show what would move, and change nothing')
    .addOption(reasonOption)
    .addOption(timeOption('--timeout', 'how long to wait for the version to arrive', '2m'))
    .action(onFleet(async () => (await import('./rollback.ts')).rollback));

  onSource(
    'history',
    'show where each version went, and who held, pushed or rolled it back',
  ).action(onFleet(async () => (await import('./history.ts')).history));

  onObject('reconcile', 'reconcile an object now, and wait for the result')
    .argument('<kind/name>', anObject)
    .addOption(timeOption('--timeout', 'how long to wait', '1m'))
    .action(onFleet(async () => (await import('./reconciles.ts')).reconcile));

  command('resync', 'start a reconcile of every object').action(
    onFleet(async () => (await import('./reconciles.ts')).resync),
  );

  onObject(
    'suspend',
    'stop reconciling an object or, with --cluster and no object, a whole cluster',
  )
    .argument('[kind/name]', anObject)
    .addOption(reasonOption)
    .action(onFleet(async () => (await import('./reconciles.ts')).suspend));

  onObject('resume', 'start reconciling a suspended object or cluster again')
    .argument('[kind/name]', anObject)
    .action(onFleet(async () => (await import('./reconciles.ts')).resume));

  const deletions = group(
    'deletions',
    'list or allow the deletions that the deletion cap has blocked',
  );
  command('list', 'list the blocked deletions, and exit 1 if there are any', deletions).action(
    onFleet(async () => (await import('./overrides.ts')).listDeletions),
  );
  command('allow', 'allow all blocked deletions, and reset the count', deletions)
    .option('--all', 'allow them in every cluster')
    .addOption(reasonOption)
    .action(onFleet(async () => (await import('./overrides.ts')).allowAll));

  command(
    'dead-letters',
    'list, explain, redrive or discard the messages that could not be handled',
  )
    .addArgument(
      new Argument('[verb]', 'what to do')
        .choices(['list', 'explain', 'redrive', 'discard'])
        .default('list'),
    )
    .argument(
      '[ids...]',
      'the ids of dead letters (default: all or, for discard, all unreadable ones)',
    )
    .action(onFleet(async () => (await import('./dead-letters.ts')).deadLetters));

  const access = group('access', 'inspect the roles that the hub gives to people across the fleet');
  command('list', 'list who has which role in which cluster, and through which binding', access)
    .option('--user <name>', 'only this User, principal or group')
    .action(onFleet(async () => (await import('./access.ts')).list, { asksHubs: true }));

  across('doctor', "test each step of an event's path, and name the first step that is broken")
    .addOption(timeOption('--timeout', 'how long to wait for the probes', '30s'))
    .action(onFleet(async () => (await import('./health.ts')).doctor));
}
