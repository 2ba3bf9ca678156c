import { posix } from 'node:path';
import type { TemplateFunction } from '../../values.ts';
import { define, text, type Functions } from '../define.ts';

const base = onPath((path) => posix.basename(path) || (path ? '/' : '.'));
const clean = onPath(cleaned);
const dir = onPath((path) => cleaned(path.slice(0, path.lastIndexOf('/') + 1)));
const ext = onPath((path) => {
  const dot = path.lastIndexOf('.');
  return dot > path.lastIndexOf('/') ? path.slice(dot) : '';
});
const isAbs = define([text], ([path]) => path.startsWith('/'));

/** These work on text alone, and reach no file. */
export const paths: Functions = {
  ...{ base, clean, dir, ext, isAbs },
  ...{ osBase: base, osClean: clean, osDir: dir, osExt: ext, osIsAbs: isAbs },
};

function onPath(change: (path: string) => string): TemplateFunction {
  return define([text], ([path], { budget }) => {
    budget.spend(path.length / 2);
    return change(path);
  });
}

/** Node's `normalize` keeps a last slash, and is quadratic in the number of `..`. */
function cleaned(path: string): string {
  const root = path.startsWith('/') ? '/' : '';
  const steps: string[] = [];
  for (const step of path.split('/').filter((one) => one !== '' && one !== '.')) {
    if (step === '..' && (steps.at(-1) ?? '..') !== '..') steps.pop();
    else if (step !== '..' || !root) steps.push(step);
  }
  return root + steps.join('/') || '.';
}
