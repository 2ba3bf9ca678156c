// Runs the simulation without some safeguards. The first argument names them, with commas between.
import { allowReplacing } from './replace.ts';

allowReplacing();
const { removals } = await import('./removals.ts');
for (const name of process.argv.splice(2, 1).join().split(',')) {
  const remove = removals[name];
  if (!remove) throw new Error(`There is no safeguard ${name}.`);
  remove();
}
await import('../simulation/main.ts');
