import { checkDepth } from '../budget.ts';
import { named, refuse } from '../errors.ts';
import { characterOf, numberOfToken, stringOf, type Action, type Token } from './lexer.ts';
import type { Scope } from './scope.ts';
import type { Command, Operand, Pipeline, Program } from './tree.ts';

const constants = new Map([
  ['true', true],
  ['false', false],
  ['nil', null],
]);

/** Reads the tokens of one action. */
export class ActionParser {
  readonly at: number;
  readonly #action: Action;
  readonly #scope: Scope;
  readonly #functions: Program['functions'];
  #next = 0;
  #depth = 0;

  constructor(action: Action, scope: Scope, functions: Program['functions']) {
    this.at = action.at;
    this.#action = action;
    this.#scope = scope;
    this.#functions = functions;
  }

  get isDone(): boolean {
    return this.#peek() === undefined;
  }

  /** Takes the next token if it is that word or sign. */
  take(text: string): boolean {
    if (this.#peek()?.text !== text) return false;
    this.#next++;
    return true;
  }

  finish(): void {
    if (!this.isDone) this.#refuse('expected `}}`');
  }

  templateName(): string {
    const token = this.#peek();
    if (token?.type !== 'string') return this.#refuse("expected a template's name in quotes");
    this.#next++;
    return stringOf(token);
  }

  /** The rest of the action. */
  pipeline(mostVariables = 1): Pipeline {
    const pipeline = this.#pipeline(mostVariables);
    this.finish();
    return pipeline;
  }

  #pipeline(mostVariables: number): Pipeline {
    const at = this.#peek()?.at ?? this.at;
    const variables = this.#variables(mostVariables);
    const declares = variables.length > 0 && this.take(':=');
    if (variables.length > 0 && !declares && !this.take('=')) this.#refuse('expected `:=`');
    const commands = [this.#command()];
    while (this.take('|') && !this.#endsCommand()) commands.push(this.#command());
    const slots = variables.map((token) =>
      declares ? this.#scope.declare(token.text) : this.#slotOf(token),
    );
    return { at, slots, commands };
  }

  #variables(most: number): Token[] {
    const [first, sign, second] = [this.#peek(), this.#peek(1), this.#peek(2)];
    if (first?.type !== 'variable' || ![':=', '=', ','].includes(sign?.text ?? '')) return [];
    this.#next++;
    if (!this.take(',')) return [first];
    if (most < 2) refuse('only `range` sets two variables', first.at);
    if (second?.type !== 'variable') return this.#refuse('expected a variable');
    this.#next++;
    return [first, second];
  }

  #command(): Command {
    const command: Command = [this.#operand()];
    while (!this.#endsCommand()) {
      if (!this.#peek()?.followsSpace) this.#refuse('expected a space, `|` or `}}`');
      command.push(this.#operand());
    }
    return command;
  }

  #endsCommand(): boolean {
    const text = this.#peek()?.text;
    return text === undefined || text === '|' || text === ')';
  }

  #operand(): Operand {
    const startsWithField = isField(this.#peek());
    const of: Operand = startsWithField ? { type: 'dot', at: this.#place() } : this.#term();
    const names: string[] = [];
    for (let token = this.#peek(); token && isField(token); token = this.#peek()) {
      if (token.followsSpace && !(startsWithField && names.length === 0)) break;
      names.push(token.text.slice(1));
      this.#next++;
    }
    return names.length > 0 ? { type: 'fields', at: of.at, of, names } : of;
  }

  #term(): Operand {
    const token = this.#peek() ?? this.#refuse('expected a value');
    const { at } = token;
    this.#next++;
    switch (token.type) {
      case 'field':
        return { type: 'dot', at };
      case 'variable':
        return { type: 'variable', at, slot: this.#slotOf(token) };
      case 'string':
        return { type: 'constant', at, value: stringOf(token) };
      case 'character':
        return { type: 'constant', at, value: characterOf(token) };
      case 'number':
        return { type: 'constant', at, value: numberOfToken(token) };
      case 'word':
        return this.#word(token);
      case 'sign':
        return token.text === '(' ? this.#group(at) : refuse('expected a value', at);
    }
  }

  #word({ text, at }: Token): Operand {
    const value = constants.get(text);
    if (value !== undefined) return { type: 'constant', at, value };
    if (!this.#functions.has(text)) this.#functions.set(text, at);
    return { type: 'function', at, name: text };
  }

  #group(at: number): Operand {
    checkDepth(++this.#depth);
    const pipeline = this.#pipeline(1);
    this.#depth--;
    return this.take(')') ? { type: 'group', at, pipeline } : refuse('`(` is never closed', at);
  }

  #slotOf({ text, at }: Token): number {
    return this.#scope.slotOf(text) ?? refuse(`undefined variable ${named(text)}`, at);
  }

  #peek(ahead = 0): Token | undefined {
    return this.#action.tokens[this.#next + ahead];
  }

  #place(): number {
    return this.#peek()?.at ?? this.#action.end;
  }

  #refuse(problem: string): never {
    return refuse(problem, this.#place());
  }
}

function isField(token: Token | undefined): boolean {
  return token?.type === 'field' && token.text !== '.';
}
