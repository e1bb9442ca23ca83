import { decode, type Json, type Meter } from './json.ts';
import { type Modifier, modifiers } from './modifiers.ts';

export class PathError extends Error {
  /** An index into the path's text. */
  readonly offset: number;

  constructor(message: string, offset = 0) {
    super(message);
    this.offset = offset;
  }
}

export interface Query {
  path: Step[];
  operator: string;
  operand: string;
}

/** A step that goes down into a value. `text` is as written, and `key` without its backslashes. */
export type Descent =
  { type: 'key'; text: string; key: string; isPattern: boolean } | { type: 'query'; query: Query; all: boolean };

/** A step that makes a new value. */
export type Construction =
  | { type: 'modifier'; modifier: Modifier; options: Json | undefined }
  | { type: 'dig'; path: Step[] }
  | { type: 'literal'; value: Json }
  | { type: 'list' | 'object'; members: { name: string; path: Step[] }[] };

export type Step = (Descent | Construction) & { afterPipe: boolean };

const MAX_PATH_LENGTH = 1024;
const OPERATOR = /^(?:==|!=|!%|<=|>=|[=<>%!])/;

/** A stretch of the path's text. */
type Span = [start: number, end: number];

class Parser {
  readonly #text: string;
  readonly #meter: Meter;

  constructor(text: string, meter: Meter) {
    this.#text = text;
    this.#meter = meter;
  }

  /** The first of `stops` that is not escaped, quoted or in brackets; else the span's end. */
  #find(stops: string, [start, end]: Span): number {
    const opened: number[] = [];
    let inQuotes = false;
    this.#meter.spend(end - start);
    for (let at = start; at < end; at++) {
      const character = this.#text.charAt(at);
      if (character === '\\') at++;
      else if (character === '"') inQuotes = !inQuotes;
      else if (inQuotes) continue;
      else if (opened.length === 0 && stops.includes(character)) return at;
      else if ('([{'.includes(character)) opened.push(at);
      else if (')]}'.includes(character)) opened.pop();
    }
    return end;
  }

  #closing(open: number, end: number): number {
    const close = this.#find(')]}', [open + 1, end]);
    if (close === end) throw new PathError(`${this.#text.charAt(open)} is not closed`, open);
    return close;
  }

  #trimmed([start, end]: Span): Span {
    const text = this.#text.slice(start, end);
    const first = end - text.trimStart().length;
    return [first, first + text.trim().length];
  }

  steps([start, end]: Span): Step[] {
    const steps: Step[] = [];
    for (let at = start; at <= end; at++) {
      const [step, stepEnd] = this.#meter.nested(() => this.#step(at, end));
      if (stepEnd < end && !'.|'.includes(this.#text.charAt(stepEnd))) throw new PathError('a dot is missing', stepEnd);
      steps.push({ ...step, afterPipe: at > start && this.#text[at - 1] === '|' });
      at = stepEnd;
    }
    return steps;
  }

  #step(start: number, end: number): [Descent | Construction, end: number] {
    const rest = this.#text.slice(start, end);
    if (/^#[([]/.test(rest)) return this.#query(start, end);
    if (/^[[{]/.test(rest)) return this.#multipath(start, end);
    const name = /^@([^.|:]*)/.exec(rest)?.[1] ?? '';
    if (name === 'pretty') throw new PathError('@pretty is not supported: use toPrettyJson in a template', start);
    if (name === 'dig' || modifiers.has(name)) return this.#modifier(name, start + 1 + name.length, end);
    if (rest.startsWith('!')) {
      const literalEnd = this.#find(/^!-?\d/.test(rest) ? '|' : '.|', [start, end]);
      const value = decode(this.#text.slice(start + 1, literalEnd), this.#meter);
      if (value !== undefined) return [{ type: 'literal', value }, literalEnd];
    }
    const text = /^(?:\\.?|[^.|\\])*/s.exec(rest)?.[0] ?? '';
    if (!text) throw new PathError('a key is missing: write keys between dots, with no dot in front', start);
    const isPattern = /[*?]/.test(text.replace(/\\./gs, ''));
    return [{ type: 'key', text, key: text.replace(/\\(.?)/gs, '$1'), isPattern }, start + text.length];
  }

  #query(start: number, end: number): [Descent, number] {
    const close = this.#closing(start + 1, end);
    const split = this.#find('!=<>%', [start + 2, close]);
    const [left, leftEnd] = this.#trimmed([start + 2, split]);
    const comparison = this.#text.slice(split, close);
    const operator = OPERATOR.exec(comparison)?.[0] ?? '';
    const written = comparison.slice(operator.length).trim();
    const isQuoted = /^".*"$/s.test(written);
    const query = {
      path: left === leftEnd ? [] : this.steps([left, leftEnd]),
      operator: operator === '==' ? '=' : operator,
      operand: isQuoted ? String(decode(written, this.#meter) ?? written.slice(1, -1)) : written,
    };
    const all = close + 1 < end && this.#text[close + 1] === '#';
    return [{ type: 'query', query, all }, close + (all ? 2 : 1)];
  }

  #modifier(name: string, nameEnd: number, end: number): [Construction, number] {
    const hasArgument = nameEnd < end && this.#text[nameEnd] === ':';
    const start = hasArgument ? nameEnd + 1 : nameEnd;
    const stops = hasArgument && !'[{"'.includes(this.#text.charAt(start)) ? '|' : '.|';
    const argumentEnd = this.#find(stops, [start, end]);
    const modifier = modifiers.get(name);
    if (!modifier) return [{ type: 'dig', path: this.steps([start, argumentEnd]) }, argumentEnd];
    const options = decode(this.#text.slice(start, argumentEnd), this.#meter);
    return [{ type: 'modifier', modifier, options }, argumentEnd];
  }

  #multipath(start: number, end: number): [Construction, number] {
    const close = this.#closing(start, end);
    const members = [];
    for (let at = start + 1; at < close; at++) {
      const memberEnd = this.#find(',', [at, close]);
      members.push(this.#member([at, memberEnd]));
      at = memberEnd;
    }
    return [{ type: this.#text[start] === '[' ? 'list' : 'object', members }, close + 1];
  }

  /** `name:path`, or a path that is named after its last key. */
  #member([start, end]: Span): { name: string; path: Step[] } {
    const colon = this.#find(':', [start, end]);
    const before = this.#text.slice(start, colon);
    if (colon < end && !/[.|]@/.test(before)) {
      const name = before.startsWith('"') ? String(decode(before, this.#meter) ?? before) : before;
      return { name, path: this.steps([colon + 1, end]) };
    }
    const last =
      this.#text
        .slice(start, end)
        .split(/(?<!\\)[.|]/)
        .at(-1) ?? '';
    return { name: /[[\]{}()#|!]/.test(last) ? '_' : last, path: this.steps([start, end]) };
  }
}

/** Throws a {@link PathError} for a path that is malformed. */
export function parsePath(text: string, meter: Meter): Step[] {
  if (text.length > MAX_PATH_LENGTH) {
    throw new PathError(`the limit of ${MAX_PATH_LENGTH} characters is exceeded`, MAX_PATH_LENGTH);
  }
  return new Parser(text, meter).steps([0, text.length]);
}
