import { visible } from '../../tools/generate/source-text.ts';
import { UserCluster } from '../../tools/migrate/cluster.ts';
import { readFiles } from '../../tools/migrate/files.ts';
import type { Findings } from '../../tools/migrate/manifests.ts';
import { plansFor } from '../../tools/migrate/plan/index.ts';
import { planLines } from '../../tools/migrate/plan/text.ts';
import { survey } from '../../tools/migrate/survey.ts';
import { checkSource, namespaceOf, report, type ManifestOptions } from './manifests.ts';
import { print } from '../print.ts';

export interface PlanOptions extends ManifestOptions {
  allowServer?: string[];
  json?: true;
}

export async function plan(paths: string[], options: PlanOptions): Promise<void> {
  checkSource(paths, options);
  const findings: Findings = { faults: [], notes: [] };
  const files = await readFiles(paths, 'plan', findings);
  const cluster = await UserCluster.open(options.context);
  const namespace = namespaceOf(options, cluster);
  const found = options.fromCluster
    ? await survey(cluster, namespace, findings)
    : files.flatMap((file) => file.found);
  const home = namespace ?? cluster.namespace;
  const plans = await plansFor(found, cluster, { ...options, namespace: home }, findings);

  for (const each of plans)
    if ('error' in each) findings.faults.push(`${each.object}: ${each.error}`);
  report(findings);
  const json = JSON.stringify({ plans, errors: findings.faults }, null, 2);
  await print(`${options.json ? json : planLines(plans).map(visible).join('\n')}\n`);
  const changes = plans.some((each) => 'verdict' in each && each.verdict !== 'unchanged');
  process.exitCode = findings.faults.length > 0 ? 2 : Number(changes);
}
