// Every command and flag. Importing this runs none of them.
import { Command, Option } from 'commander';
import { optionalControllers } from '../tools/build/optional-controllers.ts';
import { networks } from '../tools/cost/prices.ts';
import { defaultName, defaultNamespace } from '../tools/build/names.ts';
import { addFleetCommands } from './fleet/commands.ts';
import {
  commaSeparated,
  contextOption,
  lazily,
  amount,
  count,
  delays,
  namedValues,
  seconds,
  waveOrder,
} from './options.ts';

export const ending = {
  /** The status of a command that fails. */
  failure: 1,
  /** Whether to exit at once, as a cluster's login that hangs would keep the process alive. */
  isAbrupt: false,
};

export const program = new Command('outrigger')
  .description('Kubernetes controllers that run outside the cluster, on AWS Lambda')
  .enablePositionalOptions()
  .showHelpAfterError();

program
  .command('init')
  .description('create a new app, with a controller, a sample object and a test')
  .argument('<dir>', 'a new or empty folder')
  .action(lazily(async () => (await import('./init.ts')).init));

program
  .command('build')
  .description("build an app's function bundles and its Helm chart")
  .option('--app <file>', 'the file that exports the app', 'src/app.ts')
  .option('--out <dir>', 'the folder to write to', '.outrigger/build')
  .option(
    '--name <name>',
    `the chart's name, which is also the default name of the objects that it installs (default: the package's name, or "${defaultName}")`,
  )
  .option(
    '--with <controllers>',
    `also run these optional controllers: ${optionalControllers.join(', ')}`,
    commaSeparated,
  )
  .action(lazily(async () => (await import('./build.ts')).build));

program
  .command('terraform')
  .description('write a Terraform or OpenTofu module that deploys a cell and its clusters')
  .option('--config <file>', 'the YAML file that describes the cell', 'outrigger.yaml')
  .option('--out <dir>', 'the folder to write to', '.outrigger/terraform')
  .action(lazily(async () => (await import('./terraform.ts')).terraform));

program
  .command('local')
  .description('run Outrigger on this machine, with two Kubernetes clusters and stand-ins for AWS')
  .option('--app <file>', 'run this app in place of the example, and reload it on save')
  .option('--crds <paths...>', "install other projects' CRDs from these files or folders")
  .option(
    '--delay <cluster=duration>',
    'make a cluster wait this long before it takes a new version, such as west=2m',
    delays,
  )
  .option(
    '--set <name=value>',
    "give the app's controllers this setting, in both clusters; may be repeated",
    namedValues,
  )
  .addOption(
    new Option(
      '--worker <cluster>',
      "run this cluster's controllers in a worker, and not in the Lambda functions",
    ).choices(['west']),
  )
  .addOption(
    new Option(
      '--standalone',
      "run each cluster's controllers in a standalone process, with no queues, tables or functions",
    ).conflicts('worker'),
  )
  .addOption(
    new Option(
      '--waves <clusters>',
      'take each new version through the clusters in this order, such as east,west',
    )
      .argParser(waveOrder)
      .conflicts('standalone'),
  )
  .option(
    '--bake <duration>',
    'with --waves: how long each wave must stay healthy with a new version (default: 20s)',
    seconds,
  )
  .option(
    '--once',
    'exit after the example or, with --app, once the app is up; the status is 0 if it worked',
  )
  .action(lazily(async () => (await import('./local/local.ts')).local));

program
  .command('run')
  .description("run one cluster's controllers on this machine, as a standalone process")
  .option(
    '--app <file>',
    'the file that exports the app (default: src/app.ts, or else the bundled app)',
  )
  .option(
    '--with <controllers>',
    `also run these optional controllers: ${optionalControllers.join(', ')}`,
    commaSeparated,
  )
  .option('--watch', 'reload the app on save')
  .addOption(contextOption())
  .option(
    '--config <file>',
    'a YAML file with the grants and other settings (default: nothing is granted)',
  )
  .option(
    '--cluster <name>',
    "the cluster's name (default: the name in --config, else the name that Outrigger last used for it, else the context's)",
  )
  .option(
    '--queue <url>',
    "an SQS queue that receives AWS's change events (default: eventQueueUrl in --config, or else changes are found by polling)",
  )
  .option(
    '--name <name>',
    `the name of the Lease, like the chart's value "name" (default: the package's name, or "${defaultName}")`,
  )
  .option(
    '-n, --namespace <name>',
    'the namespace that stores the Lease and the holds',
    defaultNamespace,
  )
  .option(
    '--port <n>',
    'serve /healthz, /readyz and /metrics on this port of 127.0.0.1 (default: a free port)',
    count,
  )
  .option('--no-install-crds', "do not install or upgrade the app's CRDs")
  .option('--take-over', 'take the cluster over from the cell or the chart that serves it')
  .action(lazily(async () => (await import('./run.ts')).run));

program
  .command('generate')
  .description("write TypeScript types for other projects' CRDs")
  .argument('[paths...]', 'YAML or JSON files, folders of them, or - for standard input')
  .option('--from-cluster', 'read the CRDs of a cluster, in place of files')
  .addOption(contextOption())
  .option(
    '--crd <name>',
    'only this CRD or API group; add /VERSION to choose a version other than the storage version; may be repeated',
    commaSeparated,
  )
  .option('-o, --output <file>', 'the TypeScript file to write (default: standard output)')
  .action(lazily(async () => (await import('./generate.ts')).generate));

program
  .command('convert')
  .description('convert manifests from removed API versions to current ones, and print them')
  .argument('<files...>', 'YAML or JSON files, or - for standard input')
  .action(lazily(async () => (await import('./migrate/convert.ts')).convert));

function inCluster(name: string): Command {
  return program
    .command(name)
    .addOption(contextOption())
    .option('-n, --namespace <name>', "the namespace (default: the context's)")
    .addOption(new Option('-A, --all-namespaces', 'every namespace').conflicts('namespace'));
}

function onManifests(name: string): Command {
  return inCluster(name)
    .argument('[paths...]', 'YAML or JSON files, folders of them, or - for standard input')
    .option('--from-cluster', 'read the objects of a cluster, in place of files')
    .option(
      '--server <url>',
      "the Vault or Consul address for a backend of slamdev's operator, if the Secret with its address is not in the input",
    )
    .option(
      '--keep <what>',
      'leave this with ESO, and report no error for it: a file, a folder, KIND/NAME or KIND/NAMESPACE/NAME, where * matches any text',
      commaSeparated,
    );
}

onManifests('import')
  .description("turn External Secrets Operator's manifests into Outrigger's")
  .addOption(
    new Option(
      '--write',
      'edit the files in place, including Kustomize patches and Helm templates',
    ).conflicts('fromCluster'),
  )
  .option('--replace', "remove ESO's objects, which are otherwise kept beside the new ones")
  .addOption(
    new Option(
      '--grants',
      'print the grants that the manifests need; Kustomize overlays are built first',
    ).conflicts('write'),
  )
  .action(lazily(async () => (await import('./migrate/import.ts')).importManifests));

onManifests('plan')
  .description('show which keys Outrigger would change: exits 0 if none, 1 if any, 2 on an error')
  .option('--ignore-grants', 'plan as if the cluster granted everything')
  .option(
    '--allow-server <url>',
    'let a backend in the files call this Vault or Consul, even if the backend of that name in the cluster uses another server',
    commaSeparated,
  )
  .option('--json', 'print JSON')
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .hook('preAction', () => void (ending.failure = 2))
  .action(lazily(async () => (await import('./migrate/plan.ts')).plan));

function handover(name: string): Command {
  return inCluster(name)
    .argument('[names...]', 'the names of ExternalSecrets, or pushsecret/NAME')
    .option('--all', 'every ExternalSecret and PushSecret of the namespace')
    .option('--json', 'print JSON')
    .option('--timeout <seconds>', 'how long to wait for Outrigger, at each step', count, 60);
}

handover('adopt')
  .description('take Secrets and pushed keys over from External Secrets Operator')
  .option('--force', "adopt even if a Secret's keys would change")
  .action(lazily(async () => (await import('./migrate/handover.ts')).adopt));

handover('release')
  .description('hand Secrets and pushed keys back to External Secrets Operator')
  .action(lazily(async () => (await import('./migrate/handover.ts')).release));

program
  .command('cost')
  .description("estimate a fleet's monthly bill, beside that of an operator that polls")
  .requiredOption('--clusters <n>', 'the number of clusters', count)
  .requiredOption('--objects <n>', 'the number of ExternalSecrets in all clusters together', count)
  .requiredOption(
    '--sources <n>',
    'the number of secrets in Secrets Manager that the ExternalSecrets read',
    count,
  )
  .requiredOption(
    '--changes-per-day <n>',
    'how many times a day a source changes, over all sources together',
    amount,
  )
  .option(
    '--backends <n>',
    'the number of ExternalBackends (default: one for every 10 objects, and at least one for each cluster)',
    count,
  )
  .option(
    '--other-changes-per-day <n>',
    'how many times a day a Secret or ConfigMap that Outrigger does not use changes (default: 1000 for each cluster)',
    amount,
  )
  .addOption(
    new Option(
      '--network <way>',
      'what each cell needs to reach AWS from a VPC: a NAT gateway, VPC endpoints, or nothing new',
    )
      .choices(Object.keys(networks))
      .default('nat'),
  )
  .option('--json', 'print JSON')
  .action(lazily(async () => (await import('./cost.ts')).cost));

program
  .command('exec')
  .description('run a command with Node 24 first on the PATH')
  .argument('<command...>', 'the command and its arguments')
  .passThroughOptions()
  // bin/outrigger has set the PATH. The command takes this process over, with its signals and status.
  .action((command: string[]) => {
    process.execve?.('/bin/sh', ['sh', '-c', 'exec "$@"', 'outrigger', ...command], process.env);
  });

addFleetCommands(program, () => Object.assign(ending, { failure: 2, isAbrupt: true }));
