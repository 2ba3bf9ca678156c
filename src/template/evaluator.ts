import { asFault, Fault, named, refuse } from './errors.ts';
import { loadFunctions } from './functions/index.ts';
import { parse } from './syntax/parser.ts';
import {
  rootSlot,
  type Command,
  type Node,
  type Operand,
  type Pipeline,
  type Program,
} from './syntax/tree.ts';
import { textOf } from './text/printf.ts';
import {
  Dict,
  isTrue,
  numberOf,
  sortedEntries,
  Struct,
  type Run,
  type TemplateFunction,
  type Value,
} from './values.ts';

interface Frame {
  dot: Value;
  variables: Map<number, Value>;
}

type Jump = 'break' | 'continue' | undefined;
type NodeOf<T> = Extract<Node, { type: T }>;

/** Enough to tell one place in the output from the others. */
const tailLength = 512;

export async function evaluate(source: string, data: Dict, run: Run): Promise<string> {
  const program = parse(source, run.budget);
  return new Evaluator(program, await loadFunctions(program.functions), run).render(data);
}

class Evaluator {
  readonly #program: Program;
  readonly #functions: ReadonlyMap<string, TemplateFunction>;
  readonly #run: Run;
  #output = '';
  #at = 0;

  constructor(program: Program, functions: ReadonlyMap<string, TemplateFunction>, run: Run) {
    this.#program = program;
    this.#functions = functions;
    this.#run = run;
  }

  render(data: Dict): string {
    Object.assign(this.#run, { tail: '', items: [] });
    try {
      this.#nodes(this.#program.body, frameFor(data));
      return this.#output;
    } catch (error) {
      throw asFault(error, this.#at);
    }
  }

  #nodes(nodes: Node[], frame: Frame): Jump {
    return this.#run.budget.nested(() => {
      for (const node of nodes) {
        this.#step(node);
        const jump = this.#node(node, frame);
        if (jump) return jump;
      }
      return undefined;
    });
  }

  #node(node: Node, frame: Frame): Jump {
    switch (node.type) {
      case 'break':
      case 'continue':
        return node.type;
      case 'choice':
        return this.#choice(node, frame);
      case 'range':
        return this.#range(node, frame);
      case 'template':
        return this.#template(node, frame);
      case 'text':
        this.#write(node.text);
        return undefined;
      case 'action':
        this.#action(node.pipeline, frame);
        return undefined;
    }
  }

  #action(pipeline: Pipeline, frame: Frame): void {
    const value = this.#pipeline(pipeline, frame);
    if (pipeline.slots.length > 0) return;
    this.#at = pipeline.at;
    if (value === null) refuse('there is no value to print: give it a `default`');
    this.#write(textOf(value, this.#run.budget));
  }

  #choice({ branches, otherwise }: NodeOf<'choice'>, frame: Frame): Jump {
    for (const { movesDot, condition, body } of branches) {
      const dot = this.#pipeline(condition, frame);
      if (isTrue(dot)) return this.#nodes(body, movesDot ? { ...frame, dot } : frame);
    }
    return this.#nodes(otherwise, frame);
  }

  #range({ pipeline, body, otherwise }: NodeOf<'range'>, frame: Frame): Jump {
    const { variables } = frame;
    const [itemSlot, keySlot] = pipeline.slots.toReversed();
    let isEmpty = true;
    for (const [key, dot] of this.#entries(this.#pipeline(pipeline, frame), pipeline)) {
      isEmpty = false;
      this.#step(pipeline);
      if (keySlot !== undefined) variables.set(keySlot, key);
      if (itemSlot !== undefined) variables.set(itemSlot, dot);
      const { items } = this.#run;
      const name = [key, dot].find((each) => typeof each === 'string');
      if (name !== undefined) this.#run.items = [...items, name.slice(0, tailLength)];
      const jump = this.#nodes(body, { dot, variables });
      this.#run.items = items;
      if (jump === 'break') break;
    }
    return isEmpty ? this.#nodes(otherwise, frame) : undefined;
  }

  *#entries(value: Value, { at }: Pipeline): Generator<[Value, Value]> {
    if (value instanceof Dict) {
      yield* sortedEntries(value, this.#run.budget);
    } else if (Array.isArray(value)) {
      for (const [index, item] of value.entries()) yield [BigInt(index), item];
    } else if (value !== null) {
      const count = numberOf(value);
      if (typeof count !== 'bigint') refuse('`range` needs a list, a dict or an integer', at);
      for (let index = 0n; index < count; index++) yield [index, index];
    }
  }

  #template({ name, pipeline }: NodeOf<'template'>, frame: Frame): Jump {
    this.#run.budget.scan(name.length);
    const body = this.#program.templates.get(name) ?? refuse(`no template is named ${named(name)}`);
    return this.#nodes(body, frameFor(pipeline ? this.#pipeline(pipeline, frame) : null));
  }

  #pipeline({ commands, slots }: Pipeline, frame: Frame): Value {
    let piped: Value | undefined;
    for (const command of commands) piped = this.#command(command, piped, frame);
    for (const slot of slots) frame.variables.set(slot, piped ?? null);
    return piped ?? null;
  }

  #command(command: Command, piped: Value | undefined, frame: Frame): Value {
    const [head] = command;
    this.#step(head);
    if (head.type === 'function') return this.#function(head.name, command, piped, frame);
    if (head.type === 'fields') return this.#fields(head, this.#args(command, piped, frame), frame);
    if (command.length > 1 || piped !== undefined) refuse('only a function takes arguments');
    if (head.type === 'dot') return frame.dot;
    if (head.type === 'constant') return head.value;
    if (head.type === 'group') {
      return this.#run.budget.nested(() => this.#pipeline(head.pipeline, frame));
    }
    const value = frame.variables.get(head.slot);
    return value === undefined ? refuse('the variable was never set') : value;
  }

  #operand(operand: Operand, frame: Frame): Value {
    return this.#command([operand], undefined, frame);
  }

  #args(command: Command, piped: Value | undefined, frame: Frame): Value[] {
    const args = command.slice(1).map((operand) => this.#operand(operand, frame));
    if (piped !== undefined) args.push(piped);
    return args;
  }

  #function(name: string, command: Command, piped: Value | undefined, frame: Frame): Value {
    const [head, first] = command;
    if (name === 'and' || name === 'or') return this.#either(name === 'or', command, piped, frame);
    // Only a message that stands in the template is known to hold no value.
    if (name === 'fail' && first?.type === 'constant' && typeof first.value === 'string') {
      refuse(`the template fails with ${named(first.value)}`);
    }
    const args = this.#args(command, piped, frame);
    this.#at = head.at;
    return this.#call(name, this.#functions.get(name), args);
  }

  /** `and` and `or` stop at the first argument that decides. */
  #either(decider: boolean, command: Command, piped: Value | undefined, frame: Frame): Value {
    let value: Value | undefined;
    for (let index = 1, operand = command[1]; operand; operand = command[++index]) {
      value = this.#operand(operand, frame);
      if (isTrue(value) === decider) return value;
    }
    if (piped !== undefined) return piped;
    return value === undefined ? refuse('`and` and `or` need an argument') : value;
  }

  #fields({ of, names, at }: Operand & { type: 'fields' }, args: Value[], frame: Frame): Value {
    const start = this.#operand(of, frame);
    this.#at = at;
    return names.reduce(
      (value, name, index) => this.#field(value, name, index === names.length - 1 ? args : []),
      start,
    );
  }

  #field(owner: Value, name: string, args: Value[]): Value {
    this.#run.budget.scan(name.length + (owner instanceof Struct ? 512 : 16));
    if (owner instanceof Struct) return this.#call(name, owner.member(name), args);
    if (!(owner instanceof Dict)) refuse(`${named(name)} is read from something that is no dict`);
    if (args.length > 0) refuse(`${named(name)} is a key, and only a function takes arguments`);
    const value = owner.get(name);
    return value === undefined ? refuse(noKey(owner, name)) : value;
  }

  #call(name: string, call: TemplateFunction | undefined, args: Value[]): Value {
    if (!call) refuse(`there is no field or method ${named(name)}`);
    try {
      this.#run.budget.spend(2);
      return call(args, this.#run);
    } catch (error) {
      throw new Fault(`${named(name)}: ${asFault(error, this.#at).message}`);
    }
  }

  #step({ at }: { at: number }): void {
    this.#at = at;
    this.#run.budget.spend(1);
  }

  #write(text: string): void {
    this.#run.budget.output(text.length);
    this.#output += text;
    this.#run.tail = (this.#run.tail + text.slice(-tailLength)).slice(-tailLength);
  }
}

function frameFor(dot: Value): Frame {
  return { dot, variables: new Map([[rootSlot, dot]]) };
}

/** A dict's keys may come from a value, so none is quoted. */
function noKey(dict: Dict, name: string): string {
  const fault = `there is no key ${named(name)}`;
  if (dict.keys().some((key) => key.toLowerCase() === name.toLowerCase()))
    return `${fault}: check its upper and lower case`;
  if (dict.keys().some((key) => key.startsWith(`${name}.`)))
    return `${fault}: read a key with a dot as \`index . "my.key"\``;
  return fault;
}
