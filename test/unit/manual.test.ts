import { execFileSync } from 'node:child_process';
import { existsSync, globSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import Slugger from 'github-slugger';
import { parse } from 'yaml';
import { readConfig } from '../../cdk/app/config.ts';
import { blocksOf, commandsOf, pagesOnOneStack } from '../support/manual.ts';

const read = (file) => readFileSync(file, 'utf8');
const pages = globSync(['*.md', 'docs/**/*.md', 'template/*.md']);
const tutorials = globSync('docs/{start,guides}/*.md');
const proseOf = (page) => read(page).replace(/^ *```[^]*?^ *```$/gm, '');

function anchorsOf(page) {
  const slugger = new Slugger();
  return [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    slugger.slug(heading.replace(/\]\(.*?\)/g, '')),
  );
}

const linksOf = (page) =>
  [
    ...proseOf(page)
      .replace(/`[^`\n]*`/g, '')
      .matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g),
  ].map(([, path, anchor]) => ({ page, file: path ? join(dirname(page), path) : page, anchor }));

test('every link leads to a file that exists, and to a heading that it has', () => {
  const links = pages.flatMap(linksOf);
  expect(links.length).toBeGreaterThan(300);
  const anchors = new Map(pages.map((page) => [page, anchorsOf(page)]));
  const broken = links.filter(
    ({ file, anchor }) => !existsSync(file) || (anchor && !anchors.get(file)?.includes(anchor)),
  );
  expect(broken.map(({ page, file, anchor }) => `${page}: ${file}#${anchor}`)).toEqual([]);
});

test('every page can be reached from the README', () => {
  // The set grows as it is walked.
  const reached = new Set(['README.md']);
  for (const page of reached)
    for (const { file } of linksOf(page)) if (pages.includes(file)) reached.add(file);
  expect(globSync('docs/**/*.md').filter((page) => !reached.has(page))).toEqual([]);
});

test('every page that the code names exists', () => {
  const folders = ['src', 'cdk', 'chart', 'scripts', 'bench', 'reliability', 'outrigger.yaml'];
  const named = execFileSync('grep', ['-rhoE', 'docs/[a-z/-]+[.]md', ...folders], {
    encoding: 'utf8',
  });
  expect(
    named
      .trim()
      .split('\n')
      .filter((page) => !existsSync(page)),
  ).toEqual([]);
});

test('Start and the guides have under 10,000 words, and the glossary at most 15 terms', () => {
  expect(tutorials.flatMap((page) => read(page).split(/\s+/)).length).toBeLessThan(10_000);
  expect(read('docs/glossary.md').match(/^\| (?!Term|-)/gm).length).toBeLessThanOrEqual(15);
});

test('an end-to-end test follows each page of Start and the guides that has a command', () => {
  const followed = [
    ...pagesOnOneStack,
    ...globSync('test/e2e/**/*.ts').flatMap(
      (file) => read(file).match(/(?<=commandsOf\(')docs\/[^']+/g) ?? [],
    ),
  ];
  expect(tutorials.filter((page) => commandsOf(page).length > 0).sort()).toEqual(followed.sort());
});

const files = tutorials.flatMap((page) =>
  blocksOf(page)
    .filter(({ language }) => language === 'yaml')
    .map(({ text }) => [page, text]),
);

test.each(files)('a YAML block of %s is a valid config', (_, text) => {
  const file = join(process.env.OUTRIGGER_TEST_SCRATCH, 'outrigger.yaml');
  writeFileSync(file, /^clusters:/m.test(text) ? text : `${text}clusters: {}`);
  expect(Object.keys(readConfig(file))).toEqual(expect.arrayContaining(Object.keys(parse(text))));
});

const hasSnippets = (page) => read(page).includes('```ts\n') && !page.endsWith('local-stack.md');

test.each(globSync('docs/{start,guides,reference}/*.md').filter(hasSnippets))(
  'every snippet of %s stands in the type-checked file that is linked before it',
  (page) => {
    const parts = read(page).split(/^```ts\n([^]*?)^```$/m);
    for (let index = 1; index < parts.length; index += 2) {
      const [, file] = [
        ...parts[index - 1].matchAll(/\]\(\.\.\/\.\.\/((?:examples|template)\/.*?\.ts)\)/g),
      ].at(-1);
      expect(read(file)).toContain(parts[index]);
    }
  },
);
