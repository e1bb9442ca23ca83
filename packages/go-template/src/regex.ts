import { RE2JS, RE2JSSyntaxException } from 're2js';
import { refuse } from './errors.ts';
import type { Meter } from './meter.ts';

const MAX_PATTERN_LENGTH = 4096;
const STEPS_TO_COMPILE_AN_INSTRUCTION = 40;
const INSTRUCTIONS_PER_STEP = 6;
const STEPS_PER_MATCH = 20;

const PATTERN_PIECE = /\\[pPx]\{[^}]*\}|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]|\{(\d+)(?:,(\d*))?\}|./gsu;
const GROUP_REFERENCE = /\$(?:\$|\{([\p{L}\p{Nd}_]+)\}|([\p{L}\p{Nd}_]+))/gu;

/** What compiling will cost, judged beforehand: `x{1000}` is written out, and so are Unicode's classes and cases. */
function stepsToCompile(pattern: string): number {
  const groupStarts: number[] = [];
  let size = 4;
  let lastSize = 0;
  for (const [piece, least, most] of pattern.matchAll(PATTERN_PIECE)) {
    if (piece === '(') groupStarts.push(size);
    if (least !== undefined) {
      const added = lastSize * Math.min(1000, Number(most || least));
      size += added;
      lastSize += added;
    } else {
      size++;
      lastSize = piece === ')' ? size - (groupStarts.pop() ?? 0) : 1;
    }
  }
  const classes = pattern.match(/\\p/gi)?.length ?? 0;
  const foldedRanges = /\(\?\w*i/.test(pattern) ? (pattern.match(/-(?:\\x\{|\P{ASCII})/gu)?.length ?? 0) : 0;
  return (size + pattern.length) * STEPS_TO_COMPILE_AN_INSTRUCTION + classes * 10_000 + foldedRanges * 200_000;
}

/** A meter pays once for a pattern, however often a loop uses it. */
const compiledFor = new WeakMap<Meter, Map<string, Regex>>();

/** One of Go's regular expressions. */
export class Regex {
  readonly #compiled: RE2JS;
  #onCharacter = () => {};

  /** Throws a ValueError for bad syntax, and a LimitError for a pattern that is too large. */
  static of(pattern: string, meter: Meter): Regex {
    const known = compiledFor.get(meter) ?? new Map<string, Regex>();
    compiledFor.set(meter, known);
    const regex = known.get(pattern) ?? new Regex(pattern, meter);
    known.set(pattern, regex);
    return regex;
  }

  private constructor(pattern: string, meter: Meter) {
    if (pattern.length > MAX_PATTERN_LENGTH) refuse(`the limit of ${MAX_PATTERN_LENGTH} characters is exceeded`);
    meter.spend(stepsToCompile(pattern));
    try {
      this.#compiled = RE2JS.compile(pattern);
    } catch (error) {
      if (error instanceof RE2JSSyntaxException) refuse(`invalid regular expression: ${error.getDescription()}`);
      throw error;
    }
    this.#countCharacters();
  }

  /**
   * One search is linear, but finding all matches is not: `a*b|a` reads to the end for each. re2js has no limit to
   * set, so this counts how far each search reads. Its prefilter would read ahead uncounted.
   */
  #countCharacters(): void {
    const engine = this.#compiled.re2();
    const search = engine.executeEngine.bind(engine);
    engine.prefilter = null;
    engine.executeEngine = (input, ...rest) => {
      const read = input.step.bind(input);
      let furthest = -1;
      input.step = (position: number) => {
        if (position > furthest) this.#onCharacter();
        furthest = Math.max(furthest, position);
        return read(position);
      };
      return search(input, ...rest);
    };
  }

  *#matches(text: string, meter: Meter) {
    const instructions = this.#compiled.programSize() * (1 + this.#compiled.groupCount() / 16);
    this.#onCharacter = () => meter.spend(instructions / INSTRUCTIONS_PER_STEP);
    meter.spendBytes(text.length);
    meter.spendSearch(text, this.#compiled.re2().prefix ?? '');
    const matcher = this.#compiled.matcher(text);
    let previousEnd = -1;
    while (matcher.find()) {
      meter.spend(STEPS_PER_MATCH);
      // Go skips an empty match that directly follows a match.
      if (matcher.end() !== previousEnd) yield matcher;
      previousEnd = matcher.end();
    }
  }

  findAll(text: string, meter: Meter, limit: number): [start: number, end: number][] {
    const found: [number, number][] = [];
    if (limit === 0) return found;
    for (const match of this.#matches(text, meter)) {
      if (found.push([match.start(), match.end()]) === limit) break;
    }
    return found;
  }

  #groupIndex(name: string): number | undefined {
    const index = /^(?:0|[1-9]\d*)$/.test(name) ? Number(name) : this.#compiled.namedGroups()[name];
    return index !== undefined && index <= this.#compiled.groupCount() ? index : undefined;
  }

  /** The replacement knows `$1`, `${1}`, `$name`, `${name}` and `$$`. An unknown group gives nothing. */
  replaceAll(text: string, replacement: string, meter: Meter): string {
    let result = '';
    let copied = 0;
    for (const match of this.#matches(text, meter)) {
      meter.spendBytes(replacement.length);
      result += text.slice(copied, match.start());
      result += replacement.replace(GROUP_REFERENCE, (reference, braced?: string, bare?: string) => {
        const index = this.#groupIndex(braced ?? bare ?? '');
        const expansion = reference === '$$' ? '$' : index === undefined ? '' : (match.group(index) ?? '');
        meter.spend(4);
        meter.spendBytes(expansion.length);
        return expansion;
      });
      copied = match.end();
    }
    meter.spendBytes(result.length + text.length - copied);
    return result + text.slice(copied);
  }
}
