import { definePlugin } from '@oxlint/plugins';
import { layers } from './layers.ts';
import { noImportCycles } from './no-import-cycles.ts';

export default definePlugin({
  meta: { name: 'outrigger' },
  rules: { layers, 'no-import-cycles': noImportCycles },
});
