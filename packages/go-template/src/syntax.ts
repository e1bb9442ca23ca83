import type { Bytes } from './bytes.ts';
import type { TemplateFunction } from './functions/signature.ts';
import type { Value } from './values.ts';

export type Term =
  | { type: 'constant'; value: Value }
  | { type: 'dot' }
  | { type: 'variable'; name: string }
  | { type: 'function'; name: string; definition: TemplateFunction }
  | { type: 'pipeline'; pipeline: Pipeline };

/** A term and the fields that are read from it, such as `$x.a.b`. */
export interface Operand {
  term: Term;
  fields: Bytes[];
  offset: number;
}

export type Command = [Operand, ...Operand[]];

export interface Pipeline {
  variables: string[];
  /** `=`, as opposed to `:=`. */
  assigns: boolean;
  commands: Command[];
}

export interface Branch {
  type: 'if' | 'with' | 'range';
  pipeline: Pipeline;
  body: Node[];
  otherwise: Node[];
}

export type Node = { offset: number } & (
  | Branch
  | { type: 'text'; bytes: Bytes }
  | { type: 'action'; pipeline: Pipeline }
  | { type: 'template'; name: Bytes; pipeline: Pipeline | undefined }
  | { type: 'break' | 'continue' }
);

export interface Program {
  main: Node[];
  definitions: ReadonlyMap<Bytes, Node[]>;
}
