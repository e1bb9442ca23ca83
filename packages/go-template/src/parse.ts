import { type Bytes, toBytes, toText, trimSpace } from './bytes.ts';
import { characterConstant, numberConstant, stringConstant } from './constants.ts';
import { TemplateError } from './errors.ts';
import { functions } from './functions/index.ts';
import { lex, type Token } from './lex.ts';
import type { Branch, Command, Node, Operand, Pipeline, Program, Term } from './syntax.ts';

const MAX_NESTING = 50;
const WORD_CONSTANTS = new Map([
  ['true', true],
  ['false', false],
  ['nil', null],
]);

const isBlank = (nodes: Node[]) => nodes.every((node) => node.type === 'text' && !trimSpace(toText(node.bytes)));

class Parser {
  readonly #tokens: Token[];
  readonly #end: Token;
  readonly #definitions = new Map<Bytes, Node[]>();
  #position = 0;
  #nesting = 0;
  #variables = ['$'];
  #inRange = false;

  constructor(source: string) {
    this.#tokens = lex(source);
    this.#end = { type: 'end', text: '', offset: source.length };
  }

  program(): Program {
    const main = this.#nodes();
    if (this.#peek().type !== 'end') throw this.#unexpected();
    return { main, definitions: this.#definitions };
  }

  #peek(): Token {
    return this.#tokens[this.#position] ?? this.#end;
  }

  #skipSpace(): Token {
    while (this.#peek().type === 'space') this.#position++;
    return this.#peek();
  }

  /** Takes the next token if it is this keyword or sign. */
  #accept(text: string): boolean {
    const isNext = this.#skipSpace().text === text;
    if (isNext) this.#position++;
    return isNext;
  }

  #expect(type: Token['type']): Token {
    const token = this.#skipSpace();
    if (token.type !== type) throw this.#unexpected();
    this.#position++;
    return token;
  }

  #unexpected(): TemplateError {
    const { type, text, offset } = this.#peek();
    return new TemplateError(type === 'end' ? '{{ end }} is missing' : `unexpected ${text.trim()}`, offset);
  }

  #nested<T>(parse: () => T): T {
    if (++this.#nesting > MAX_NESTING) {
      throw new TemplateError(`the limit of ${MAX_NESTING} levels of nesting is exceeded`, this.#peek().offset);
    }
    const result = parse();
    this.#nesting--;
    return result;
  }

  /** Stops at the end of the text, or before the word `else` or `end`. */
  #nodes(): Node[] {
    const nodes: Node[] = [];
    for (let token = this.#peek(); token.type !== 'end'; token = this.#peek()) {
      this.#position++;
      if (token.type === 'text') nodes.push({ type: 'text', bytes: toBytes(token.text), offset: token.offset });
      else if (['else', 'end'].includes(this.#skipSpace().text)) break;
      else if (this.#nesting === 0 && this.#accept('define')) this.#definition(this.#definedName());
      else nodes.push(this.#action());
    }
    return nodes;
  }

  #expectEnd(): void {
    if (!this.#accept('end')) throw this.#unexpected();
    this.#expect('close');
  }

  #action(): Node {
    const { offset } = this.#skipSpace();
    for (const type of ['if', 'with', 'range'] as const) {
      if (this.#accept(type)) return { ...this.#nested(() => this.#branch(type)), offset };
    }
    for (const type of ['break', 'continue'] as const) {
      if (!this.#accept(type)) continue;
      if (!this.#inRange) throw new TemplateError(`${type} is outside a range`, offset);
      this.#expect('close');
      return { type, offset };
    }
    const isBlock = this.#accept('block');
    if (!isBlock && !this.#accept('template')) return { type: 'action', pipeline: this.#actionPipeline(), offset };

    const name = this.#expect('string');
    const hasArgument = isBlock || this.#skipSpace().type !== 'close';
    const pipeline = hasArgument ? this.#pipeline() : undefined;
    this.#expect('close');
    if (isBlock) this.#definition(name);
    return { type: 'template', name: stringConstant(name), pipeline, offset };
  }

  #definedName(): Token {
    const name = this.#expect('string');
    this.#expect('close');
    return name;
  }

  #definition(nameToken: Token): void {
    const outer = [this.#variables, this.#inRange] as const;
    [this.#variables, this.#inRange] = [['$'], false];
    const body = this.#nested(() => this.#nodes());
    this.#expectEnd();
    [this.#variables, this.#inRange] = outer;

    const name = stringConstant(nameToken);
    if (isBlank(this.#definitions.get(name) ?? [])) this.#definitions.set(name, body);
    else if (!isBlank(body)) throw new TemplateError(`template ${nameToken.text} is defined twice`, nameToken.offset);
  }

  #branch(type: Branch['type']): Branch {
    const variableCount = this.#variables.length;
    const wasInRange = this.#inRange;
    const pipeline = this.#actionPipeline(type === 'range' ? 2 : 1);
    this.#inRange ||= type === 'range';
    const body = this.#nodes();
    this.#inRange = wasInRange;
    const otherwise = this.#otherwise(type);
    this.#variables.length = variableCount;
    return { type, pipeline, body, otherwise };
  }

  #otherwise(type: Branch['type']): Node[] {
    let nodes: Node[] = [];
    if (this.#accept('else')) {
      const { offset } = this.#skipSpace();
      // A chain of `else if` shares one `end`, and does not count as nesting.
      if (type !== 'range' && this.#accept(type)) return [{ ...this.#branch(type), offset }];
      this.#expect('close');
      nodes = this.#nodes();
    }
    this.#expectEnd();
    return nodes;
  }

  #actionPipeline(maxVariables = 1): Pipeline {
    const pipeline = this.#pipeline(maxVariables);
    this.#expect('close');
    return pipeline;
  }

  #declaration(maxVariables: number): Omit<Pipeline, 'commands'> {
    const start = this.#position;
    const variables: string[] = [];
    while (variables.length < maxVariables && this.#skipSpace().type === 'variable') {
      variables.push(this.#expect('variable').text);
      const assigns = this.#accept('=');
      if (assigns || this.#accept(':=')) return { variables, assigns };
      if (!this.#accept(',')) break;
    }
    this.#position = start;
    return { variables: [], assigns: false };
  }

  #atPipelineEnd(): boolean {
    const { type, text } = this.#skipSpace();
    return type === 'close' || text === ')';
  }

  #pipeline(maxVariables = 1): Pipeline {
    const declaration = this.#declaration(maxVariables);
    this.#variables.push(...declaration.variables);
    const commands = [this.#command()];
    while (this.#accept('|') && !this.#atPipelineEnd()) {
      const command = this.#command();
      const [{ term, fields, offset }] = command;
      if (term.type === 'constant' || (term.type === 'dot' && fields.length === 0)) {
        throw new TemplateError('a function must follow |', offset);
      }
      commands.push(command);
    }
    return { ...declaration, commands };
  }

  #command(): Command {
    const command: Command = [this.#operand()];
    while (this.#peek().type === 'space' && !this.#atPipelineEnd() && this.#peek().text !== '|') {
      command.push(this.#operand());
    }
    return command;
  }

  #operand(): Operand {
    const { type, text, offset } = this.#skipSpace();
    const startsWithField = type === 'field' && text !== '.';
    const term: Term = startsWithField ? { type: 'dot' } : this.#term();
    const takesFields = term.type !== 'constant' && text !== '.';
    const fields: Bytes[] = [];
    while (takesFields && this.#peek().type === 'field' && this.#peek().text !== '.') {
      fields.push(toBytes(this.#expect('field').text.slice(1)));
    }
    return { term, fields, offset };
  }

  #term(): Term {
    if (this.#accept('(')) {
      const pipeline = this.#nested(() => this.#pipeline());
      if (!this.#accept(')')) throw this.#unexpected();
      return { type: 'pipeline', pipeline };
    }
    const token = this.#peek();
    if (token.type === 'sign' || token.type === 'close') throw this.#unexpected();
    this.#position++;
    const { type, text: name, offset } = token;
    if (type === 'field') return { type: 'dot' };
    if (type === 'string') return { type: 'constant', value: stringConstant(token) };
    if (type === 'character') return { type: 'constant', value: characterConstant(token) };
    if (type === 'number') return { type: 'constant', value: numberConstant(token) };
    if (type === 'variable') {
      if (!this.#variables.includes(name)) throw new TemplateError(`undefined variable ${name}`, offset);
      return { type: 'variable', name };
    }
    if (WORD_CONSTANTS.has(name)) return { type: 'constant', value: WORD_CONSTANTS.get(name) };
    const definition = functions.get(name);
    if (!definition) throw new TemplateError(`unknown function ${name}`, offset);
    return { type: 'function', name, definition };
  }
}

export const parse = (source: string): Program => new Parser(source).program();
