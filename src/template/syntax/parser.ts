import { checkDepth, type Budget } from '../budget.ts';
import { asFault, named, refuse } from '../errors.ts';
import { lex, type Piece } from './lexer.ts';
import { ActionParser } from './pipelines.ts';
import { Scope } from './scope.ts';
import type { Branch, Node, Program } from './tree.ts';

export function parse(source: string, budget: Budget): Program {
  return new Parser(lex(source, budget)).program();
}

interface Block {
  nodes: Node[];
  /** The action that ended it, which is `else` or `end` and still unread. */
  closer: ActionParser | undefined;
}

class Parser {
  readonly #pieces: Iterator<Piece, undefined>;
  readonly #templates: Program['templates'] = new Map();
  readonly #functions: Program['functions'] = new Map();
  #scope = new Scope();
  #isInRange = false;
  #depth = 0;
  #at = 0;

  constructor(pieces: Piece[]) {
    this.#pieces = pieces.values();
  }

  program(): Program {
    try {
      const { nodes, closer } = this.#block();
      if (closer) refuse('there is no `if`, `with` or `range` to go with this', closer.at);
      return { body: nodes, templates: this.#templates, functions: this.#functions };
    } catch (error) {
      throw asFault(error, this.#at);
    }
  }

  #block(): Block {
    checkDepth(++this.#depth);
    const block: Block = { nodes: [], closer: undefined };
    this.#scope.block(() => {
      while (!block.closer) {
        const piece = this.#pieces.next().value;
        if (!piece) return;
        this.#add(piece, block);
      }
    });
    this.#depth--;
    return block;
  }

  #add(piece: Piece, block: Block): void {
    this.#at = piece.at;
    if ('text' in piece) {
      block.nodes.push({ type: 'text', ...piece });
      return;
    }
    const action = new ActionParser(piece, this.#scope, this.#functions);
    if (['else', 'end'].includes(piece.tokens[0]?.text ?? '')) block.closer = action;
    else if (action.take('define')) this.#defineAtTop(action);
    else block.nodes.push(this.#node(action));
  }

  #node(action: ActionParser): Node {
    const { at } = action;
    if (action.take('if')) return this.#scope.block(() => this.#choice('if', action));
    if (action.take('with')) return this.#scope.block(() => this.#choice('with', action));
    if (action.take('range')) return this.#scope.block(() => this.#range(action));
    if (action.take('break')) return this.#jump('break', action);
    if (action.take('continue')) return this.#jump('continue', action);
    if (action.take('template')) {
      const name = action.templateName();
      return {
        type: 'template',
        at,
        name,
        pipeline: action.isDone ? undefined : action.pipeline(),
      };
    }
    if (action.take('block')) {
      const name = action.templateName();
      const pipeline = action.pipeline();
      this.#define(name, at);
      return { type: 'template', at, name, pipeline };
    }
    return { type: 'action', at, pipeline: action.pipeline() };
  }

  #choice(keyword: 'if' | 'with', opener: ActionParser): Node {
    const { at } = opener;
    const branches: Branch[] = [];
    for (let action = opener; ;) {
      const condition = action.pipeline();
      const { nodes, closer } = this.#block();
      branches.push({ movesDot: keyword === 'with', condition, body: nodes });
      const hasElse = closer?.take('else') ?? false;
      if (!hasElse || !closer?.take(keyword)) {
        return { type: 'choice', at, branches, otherwise: this.#otherwise(closer, hasElse, at) };
      }
      action = closer;
    }
  }

  #range(action: ActionParser): Node {
    const { at } = action;
    const pipeline = action.pipeline(2);
    const wasInRange = this.#isInRange;
    this.#isInRange = true;
    const { nodes, closer } = this.#block();
    this.#isInRange = wasInRange;
    const otherwise = this.#otherwise(closer, closer?.take('else') ?? false, at);
    return { type: 'range', at, pipeline, body: nodes, otherwise };
  }

  #otherwise(closer: Block['closer'], hasElse: boolean, opened: number): Node[] {
    if (hasElse) closer?.finish();
    return ended(hasElse ? this.#block() : { nodes: [], closer }, opened);
  }

  #jump(type: 'break' | 'continue', action: ActionParser): Node {
    action.finish();
    if (!this.#isInRange) refuse(`\`${type}\` stands outside a \`range\``);
    return { type, at: action.at };
  }

  #defineAtTop(action: ActionParser): void {
    if (this.#depth > 1) refuse('`define` cannot stand inside a block');
    const name = action.templateName();
    action.finish();
    this.#define(name, action.at);
  }

  #define(name: string, at: number): void {
    const outer = [this.#scope, this.#isInRange] as const;
    [this.#scope, this.#isInRange] = [new Scope(), false];
    const body = ended(this.#block(), at);
    [this.#scope, this.#isInRange] = outer;

    const earlier = this.#templates.get(name);
    if (earlier && isBlank(body)) return;
    if (earlier && !isBlank(earlier)) refuse(`the template ${named(name)} is defined twice`, at);
    this.#templates.set(name, body);
  }
}

function ended({ nodes, closer }: Block, opened: number): Node[] {
  if (!closer) refuse('this block has no `{{ end }}`', opened);
  if (!closer.take('end')) refuse('expected `{{ end }}`', closer.at);
  closer.finish();
  return nodes;
}

function isBlank(nodes: Node[]): boolean {
  return nodes.every((node) => node.type === 'text' && /^[ \t\r\n]*$/.test(node.text));
}
