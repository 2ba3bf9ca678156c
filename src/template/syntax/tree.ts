/** `at` is always a byte's place in the template. */
export type Operand = { at: number } & (
  | { type: 'constant'; value: string | boolean | bigint | number | null }
  | { type: 'dot' }
  | { type: 'variable'; slot: number }
  | { type: 'function'; name: string }
  | { type: 'group'; pipeline: Pipeline }
  | { type: 'fields'; of: Operand; names: string[] }
);

export type Command = [head: Operand, ...args: Operand[]];

export interface Pipeline {
  at: number;
  /** The variables that it declares or assigns. The parser gives each declaration a slot. */
  slots: number[];
  commands: Command[];
}

export interface Branch {
  /** `with` moves the dot, and `if` does not. */
  movesDot: boolean;
  condition: Pipeline;
  body: Node[];
}

export type Node = { at: number } & (
  | { type: 'text'; text: string }
  | { type: 'action'; pipeline: Pipeline }
  | { type: 'choice'; branches: Branch[]; otherwise: Node[] }
  | { type: 'range'; pipeline: Pipeline; body: Node[]; otherwise: Node[] }
  | { type: 'template'; name: string; pipeline: Pipeline | undefined }
  | { type: 'break' | 'continue' }
);

export interface Program {
  body: Node[];
  templates: Map<string, Node[]>;
  /** Each function that it names, and where it first does. */
  functions: Map<string, number>;
}

/** The slot of `$`. */
export const rootSlot = 0;
