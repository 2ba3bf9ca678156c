import { defaultNamespace } from '../../tools/build/names.ts';
import { visible } from '../../tools/generate/errors.ts';
import { UserCluster } from '../../tools/migrate/cluster.ts';
import { readFiles } from '../../tools/migrate/files.ts';
import { KeepList } from '../../tools/migrate/import/keep.ts';
import type { Tally } from '../../tools/migrate/import/tally.ts';
import type { Findings } from '../../tools/migrate/manifests.ts';
import { keyLines } from '../../tools/migrate/plan/difference.ts';
import { grantsIn } from '../../tools/migrate/plan/grants.ts';
import { plansFor } from '../../tools/migrate/plan/index.ts';
import type { Plan } from '../../tools/migrate/plan/planner.ts';
import { survey } from '../../tools/migrate/survey.ts';
import { checkSource, namespaceOf, report, type ManifestOptions } from './manifests.ts';
import { print } from '../print.ts';

export interface PlanOptions extends ManifestOptions {
  allowServer?: string[];
  ignoreGrants?: true;
  json?: true;
}

export async function plan(paths: string[], options: PlanOptions): Promise<void> {
  checkSource(paths, options);
  const findings: Findings = { faults: [], notes: [] };
  const kept = new KeepList(options.keep);
  const files = await readFiles(paths, 'plan', findings, kept);
  const cluster = await UserCluster.open(options.context);
  const namespace = namespaceOf(options, cluster);
  const found = options.fromCluster
    ? await survey(cluster, namespace, findings)
    : files.flatMap((file) => file.found);
  const home = namespace ?? cluster.namespace;
  const known = options.ignoreGrants ? undefined : await grantsIn(cluster.kube, defaultNamespace);
  if (known && 'cause' in known) findings.notes.push(`Grants are not checked, as ${known.cause}.`);
  const granted = known && 'grants' in known ? known : undefined;
  const { plans, tally } = await plansFor(
    found,
    cluster,
    { ...options, kept, granted, namespace: home },
    findings,
  );

  for (const each of plans.filter((one) => 'error' in one))
    findings.faults.push(`${each.object}: ${each.error}`);
  if (plans.length + tally.kept + findings.faults.length === 0)
    findings.notes.push('found nothing to plan');
  report(findings);
  const json = JSON.stringify(
    { plans, errors: findings.faults, kept: tally.kept, refused: tally.refused },
    null,
    2,
  );
  await print(`${options.json ? json : planLines(plans, tally).map(visible).join('\n')}\n`);
  const changes = plans.some((each) => 'verdict' in each && each.verdict !== 'unchanged');
  process.exitCode = findings.faults.length > 0 ? 2 : Number(changes);
}

function planLines(plans: readonly Plan[], { kept, refused }: Tally): string[] {
  const compared = plans.filter((plan) => 'target' in plan);
  const changing = compared.filter(({ verdict }) => verdict !== 'unchanged');
  const counts = [
    `${changing.length} would change`,
    `${compared.length - changing.length} would not`,
    ...(plans.length > compared.length
      ? [`${plans.length - compared.length} could not be checked`]
      : []),
  ];
  return [
    ...changing.flatMap((plan) => [
      `${plan.target} would be ${plan.verdict}`,
      ...keyLines(plan).map((line) => `  ${line}`),
    ]),
    `Of ${plans.length} ${plans.length === 1 ? 'target' : 'targets'}, ${counts.join(', ')}.`,
    ...(kept + refused > 0 ? [`Not planned: ${kept} kept with ESO, ${refused} refused.`] : []),
  ];
}
