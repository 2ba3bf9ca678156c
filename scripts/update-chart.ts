// Writes what chart/ knows of the bundled app.
import app from '../src/app.ts';
import { generatedFiles, writeChart } from '../src/tools/build/chart.ts';
import { descriptionOf } from '../src/tools/build/describe.ts';
import { inPackage } from '../src/tools/build/paths.ts';

await writeChart(generatedFiles(descriptionOf(app)), inPackage('chart'));
