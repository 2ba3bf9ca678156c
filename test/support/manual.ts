// Does what a page of the manual says, as a reader who pastes each command would.
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@jest/globals';
import { eventually } from './eventually.ts';
import { finished, start } from './programs/command.ts';

/** A comment before a block is its `note`, and a block of text right after it is its `output`. */
export function blocksOf(page) {
  const block =
    /^(?:<!-- (?<note>.*) -->\n\n)?```(?<language>\w+)\n(?<text>[^]*?)^```\n(?:\n```text\n(?<output>[^]*?)^```\n)?/gm;
  return [...readFileSync(page, 'utf8').matchAll(block)].map(({ groups }) => ({ ...groups }));
}

/** The lines must come in order. `…` stands for any text, and the width of a gap does not count. */
const patternOf = (output) =>
  new RegExp(
    output
      .trim()
      .split('\n')
      .map((line) =>
        line
          .trim()
          .split(/ *…[ …]*/)
          .map((part) => part.split(/ +/).map(RegExp.escape).join(' +'))
          .join('.*'),
      )
      .join('.*\n[^]*?'),
  );

/** Its variables and its folder last from one block to the next. */
export class Terminal {
  /** The commands that stay up, until `close`. */
  running = [];
  #state = join(mkdtempSync(join(process.env.OUTRIGGER_TEST_SCRATCH, 'terminal-')), 'state');
  #options;

  constructor(options) {
    this.#options = options;
    writeFileSync(this.#state, '');
  }

  #start(script) {
    const { cwd, env } = this.#options;
    const save = `{ export -p; printf "cd %q" "$PWD"; } > "$STATE"`;
    const args = ['-eo', 'pipefail', '-c', `. "$STATE"; trap '${save}' EXIT; set -a\n${script}`];
    return start('bash', args, { cwd, env: { ...env, STATE: this.#state } });
  }

  async run(script, status = 0) {
    const result = await finished(this.#start(script));
    if (result.status !== status)
      throw new Error(`${script}\nended with ${result.status}:\n${result.output}`);
    return result.output;
  }

  async paste({ note = '', text, output = '' }) {
    const pattern = patternOf(output);
    if (note === 'stays up') {
      const run = this.#start(`exec ${text}`);
      this.running.push(run);
      return eventually(() => expect(run.output).toMatch(pattern), 200_000);
    }
    const [, status = 0] = /^exits (\d)$|^$/.exec(note);
    const check = async () => expect(await this.run(text, Number(status))).toMatch(pattern);
    // A reader would repeat a single command that does not yet show what the page does.
    return output && !text.trim().includes('\n') ? eventually(check) : check();
  }

  async follow(blocks) {
    for (const block of blocks) await this.paste(block);
  }

  /** Returns each one's exit status. */
  close(signal = 'SIGINT') {
    const running = this.running.splice(0);
    for (const { child } of running) child.kill(signal);
    return Promise.all(running.map(({ status }) => status));
  }
}

/** All that can run on this machine. */
export const commandsOf = (page) =>
  blocksOf(page).filter(
    ({ language, note }) => language === 'sh' && !['needs a cloud', 'needs ESO'].includes(note),
  );

/** In an order that leaves each what it builds on. The other pages need an app or a stack of their own. */
export const pagesOnOneStack = [
  'start/aws',
  ...[
    'database-password',
    'bad-rotation',
    'leaked-credential',
    'tls',
    'registry-login',
    'generated-password',
    'move-from-eso',
    'terraform',
    'outside-eks',
    'region-outage',
  ].map((name) => `guides/${name}`),
].map((name) => `docs/${name}.md`);
