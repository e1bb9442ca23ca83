import { type Bytes, toText } from './bytes.ts';
import { refuse, TemplateError, ValueError } from './errors.ts';
import { display } from './format.ts';
import type { Argument, TemplateFunction } from './functions/signature.ts';
import { LimitError, MAX_TEXT_BYTES, type Meter } from './meter.ts';
import type { Branch, Command, Node, Operand, Pipeline, Program } from './syntax.ts';
import { Dict, Int, isNil, isTrue, List, Struct, typeOf, type Value } from './values.ts';

type Jump = 'break' | 'continue' | undefined;
type Variable = { name: string; value: Value };

/** Runs `work`, and gives a failure that has no position yet this one. */
function at<T>(offset: number, work: () => T, functionName?: string): T {
  try {
    return work();
  } catch (cause) {
    if (!(cause instanceof ValueError || cause instanceof LimitError)) throw cause;
    throw new TemplateError(functionName ? `${functionName}: ${cause.message}` : cause.message, offset, { cause });
  }
}

function* turnsOf(value: Value, variableCount: number, meter: Meter): Iterable<[key: Value, item: Value]> {
  if (value instanceof List) for (const [index, item] of value.items.entries()) yield [new Int(index), item];
  else if (value instanceof Dict) yield* value.sorted(meter);
  else if (value instanceof Int) {
    if (variableCount > 1) refuse('a range over a number takes one variable');
    for (let count = 0n; count < value.value; count++) yield [undefined, new Int(count, value.type)];
  } else if (!isNil(value)) refuse(`cannot range over ${typeOf(value)}`);
}

class Execution {
  output = '';
  readonly #program: Program;
  readonly #meter: Meter;
  readonly #missing: Bytes;
  #variables: Variable[] = [];

  constructor(program: Program, meter: Meter, missing: Bytes) {
    this.#program = program;
    this.#meter = meter;
    this.#missing = missing;
  }

  template(nodes: Node[], dot: Value): void {
    const outer = this.#variables;
    this.#variables = [{ name: '$', value: dot }];
    this.#nodes(nodes, dot);
    this.#variables = outer;
  }

  #nodes(nodes: Node[], dot: Value): Jump {
    return this.#meter.nested(() => {
      for (const node of nodes) {
        const jump = at(node.offset, () => this.#node(node, dot));
        if (jump) return jump;
      }
      return undefined;
    });
  }

  #node(node: Node, dot: Value): Jump {
    this.#meter.spend(1);
    switch (node.type) {
      case 'break':
      case 'continue':
        return node.type;
      case 'if':
      case 'with':
      case 'range':
        return this.#branch(node, dot);
      case 'text':
        this.#write(node.bytes);
        return undefined;
      case 'action': {
        const value = this.#pipeline(node.pipeline, dot);
        if (node.pipeline.variables.length > 0) return undefined;
        this.#write(isNil(value) ? this.#missing : display(value, this.#meter));
        return undefined;
      }
      case 'template': {
        const body = this.#program.definitions.get(node.name) ?? refuse(`unknown template "${toText(node.name)}"`);
        this.template(body, node.pipeline && this.#pipeline(node.pipeline, dot));
        return undefined;
      }
    }
  }

  #write(bytes: Bytes): void {
    const length = this.output.length + bytes.length;
    this.#meter.spendBytes(length > MAX_TEXT_BYTES ? length : bytes.length);
    this.output += bytes;
  }

  #branch(branch: Branch, dot: Value): Jump {
    const variableCount = this.#variables.length;
    const value = this.#pipeline(branch.pipeline, dot);
    let jump: Jump;
    if (branch.type === 'range') jump = this.#range(branch, value, dot);
    else if (isTrue(value)) jump = this.#nodes(branch.body, branch.type === 'with' ? value : dot);
    else jump = this.#nodes(branch.otherwise, dot);
    this.#variables.length = variableCount;
    return jump;
  }

  #range({ pipeline: { variables }, body, otherwise }: Branch, value: Value, dot: Value): Jump {
    const variableCount = this.#variables.length;
    let isEmpty = true;
    for (const [key, item] of turnsOf(value, variables.length, this.#meter)) {
      isEmpty = false;
      this.#meter.spend(2);
      for (const [index, name] of variables.entries()) {
        this.#variable(name).value = index === variables.length - 1 ? item : key;
      }
      const jump = this.#nodes(body, item);
      this.#variables.length = variableCount;
      if (jump === 'break') break;
    }
    // As in Go, a break in the else part ends this range, while a continue there belongs to the outer one.
    return isEmpty && this.#nodes(otherwise, dot) === 'continue' ? 'continue' : undefined;
  }

  #variable(name: string): Variable {
    this.#meter.spend(this.#variables.length / 8);
    return this.#variables.findLast((variable) => variable.name === name) ?? refuse(`undefined variable ${name}`);
  }

  #pipeline({ variables, assigns, commands }: Pipeline, dot: Value): Value {
    let piped: Argument[] = [];
    let value: Value;
    for (const command of commands) {
      const result = this.#command(command, piped, dot) ?? undefined;
      piped = [{ isConstant: false, evaluate: () => result }];
      value = result;
    }
    for (const name of variables) {
      if (assigns) this.#variable(name).value = value;
      else this.#variables.push({ name, value });
    }
    return value;
  }

  #command([first, ...rest]: Command, piped: Argument[], dot: Value): Value {
    if (first.term.type === 'constant' && first.term.value === null) refuse('nil is not a command');
    this.#meter.spend(1 + rest.length);
    const written = rest.map((operand) => ({
      isConstant: operand.term.type === 'constant',
      evaluate: () => this.#operand(operand, [], dot),
    }));
    return this.#operand(first, [...written, ...piped], dot);
  }

  /** The arguments go to the last field, or to the term if there is none. */
  #operand(operand: Operand, args: Argument[], dot: Value): Value {
    const { fields, offset } = operand;
    return at(offset, () => {
      this.#meter.spend(1 + fields.length);
      let value = this.#term(operand, fields.length === 0 ? args : [], dot);
      for (const [index, field] of fields.entries()) {
        value = this.#field(value, field, index === fields.length - 1 ? args : [], offset);
      }
      return value;
    });
  }

  #term({ term, offset }: Operand, args: Argument[], dot: Value): Value {
    if (term.type === 'function') return this.#call(term.name, term.definition, args, offset);
    if (args.length > 0) refuse('only a function takes arguments');
    switch (term.type) {
      case 'constant':
        return term.value;
      case 'dot':
        return dot;
      case 'variable':
        return this.#variable(term.name).value;
      case 'pipeline':
        return this.#meter.nested(() => this.#pipeline(term.pipeline, dot));
    }
  }

  #field(owner: Value, name: Bytes, args: Argument[], offset: number): Value {
    if (owner === undefined) return undefined;
    const method = owner instanceof Struct && owner.methods.get(name);
    if (method) return this.#call(name, method, args, offset);
    if (args.length > 0) refuse(`${toText(name)} is a field, and takes no arguments`);
    if (owner instanceof Dict) return owner.entries.get(name);
    if (!(owner instanceof Struct)) refuse(`cannot read the field ${toText(name)} of ${typeOf(owner)}`);
    if (owner.fields.has(name)) return owner.fields.get(name);
    const members = [...owner.fields.keys(), ...owner.methods.keys()];
    return refuse(`unknown field ${toText(name)}: ${owner.type} has ${members.join(', ')}`);
  }

  #call(name: string, definition: TemplateFunction, args: Argument[], offset: number): Value {
    return at(offset, () => definition(args, this.#meter), name);
  }
}

export function execute(program: Program, dot: Value, meter: Meter, missing: Bytes): Bytes {
  const execution = new Execution(program, meter, missing);
  at(0, () => execution.template(program.main, dot));
  return execution.output;
}
