import { chartValues, type ChartValue } from './chart-values.ts';
import { settingTable } from './setting-table.ts';

export function valuePages(): Record<string, string> {
  const all = chartValues();
  const parts = [
    '# Chart values',
    "This page lists every value of [the Helm chart](chart.md). The chart's schema refuses any other value. " +
      'A deployment outputs `host`, `name`, `namespace`, `queueUrl`, `gatewayArn`, `aws` and `functions` for each cluster, so you do not write those yourself.',
    settingTable(
      'Value',
      all.filter(({ members }) => members.length === 0),
    ),
    ...all.filter(({ members }) => members.length > 0).flatMap(sectionOf),
  ];
  return { 'docs/reference/values.md': `${parts.join('\n\n')}\n` };
}

function sectionOf({ name, meaning, members }: ChartValue): string[] {
  if (!meaning) throw new Error(`Describe ${name} in chart/values.yaml.`);
  return [`## ${name}`, meaning, settingTable('Value', members)];
}
