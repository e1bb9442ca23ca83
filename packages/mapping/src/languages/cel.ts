import {
  CelScalar,
  celEnv,
  celFunc,
  celList,
  celMethod,
  isCelError,
  listType,
  objectType,
  parse,
  plan,
} from '@bufbuild/cel';
import { TimestampSchema, timestampFromMs } from '@bufbuild/protobuf/wkt';
import { LimitError, Meter, Regex, ValueError } from '@kascade/go-template';
import type { Json } from '@kascade/json-path';
import type { StepInput } from '../mutation.ts';
import { addPayments, childrenOf, type Expr, paymentFunctions } from './cel-cost.ts';
import { fromCel, toCel } from './cel-values.ts';

class CelError extends Error {
  readonly offset: number | undefined;

  constructor(message: string, offset: number | undefined, options?: ErrorOptions) {
    super(message, options);
    this.offset = offset;
  }
}

const MAX_LENGTH = 4096;
const MAX_BRACKETS = 32;
const { BOOL, DOUBLE, DYN, INT, STRING } = CelScalar;
const LIST = listType(DYN);
const TYPE_NAMES = ['int', 'uint', 'double', 'bool', 'string', 'bytes', 'list', 'map', 'null_type', 'type', 'google'];
/** The library's other messages may quote a value, which may be a Secret's. */
const SAFE_MESSAGE =
  /^(?:found no matching|field not found|index |type mismatch|unsupported key)|^[^"']*(?:overflow|by zero)/;

/** The meter of the evaluation in progress. Evaluations are synchronous, so there is one at a time. */
let meter = new Meter();

/** In api-syncagent most numbers are doubles, so expressions say `value * 2.0`. Those work on an int too. */
const mixedArithmetic = Object.entries<(a: number, b: number) => number>({
  '_+_': (a, b) => a + b,
  '_-_': (a, b) => a - b,
  '_*_': (a, b) => a * b,
  '_/_': (a, b) => a / b,
}).flatMap(([operator, calculate]) => [
  celFunc(operator, [INT, DOUBLE], DOUBLE, (a, b) => calculate(Number(a), b)),
  celFunc(operator, [DOUBLE, INT], DOUBLE, (a, b) => calculate(a, Number(b))),
]);

const matches = (text: string, pattern: string) => Regex.of(pattern, meter).findAll(text, meter, 1).length > 0;

const environment = celEnv({
  funcs: [
    ...paymentFunctions(() => meter),
    ...mixedArithmetic,
    celFunc('matches', [STRING, STRING], BOOL, matches),
    celMethod('matches', STRING, [STRING], BOOL, function (pattern) {
      return matches(this, pattern);
    }),
    celMethod('contains', STRING, [STRING], BOOL, function (part) {
      meter.spendSearch(this, part);
      return this.includes(part);
    }),
    // The library nests the two lists, so that reading an item costs more with each addition.
    celFunc('_+_', [LIST, LIST], LIST, (a, b) => celList([...a, ...b])),
    // The library takes the number for milliseconds.
    celFunc('timestamp', [INT], objectType(TimestampSchema), (seconds) => timestampFromMs(Number(seconds) * 1000)),
  ],
});

function parseWithinLimits(source: string) {
  if (source.length > MAX_LENGTH) throw new CelError(`the limit of ${MAX_LENGTH} characters is exceeded`, MAX_LENGTH);
  let depth = 0;
  for (const { 0: piece, index } of source.matchAll(/"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\/\/.*|[()[\]{}]/g)) {
    if ('([{'.includes(piece)) depth++;
    if (')]}'.includes(piece)) depth--;
    if (depth > MAX_BRACKETS) throw new CelError(`the limit of ${MAX_BRACKETS} levels of brackets is exceeded`, index);
  }
  try {
    return parse(source);
  } catch (error) {
    const { message, location } = error as Error & { location?: { start: { offset: number } } };
    throw new CelError(message.replace(/^<input>:\d+:\d+: /, ''), location?.start.offset);
  }
}

/** The library would find an unknown name only when an object reaches it. */
function firstUnknown(expr: Expr, variables: string[], limits: Meter): { id: bigint; name: string } | undefined {
  const { case: kind, value } = expr.exprKind;
  if (kind === 'identExpr' && !variables.includes(value.name)) return { id: expr.id, name: `variable ${value.name}` };
  // A protobuf message has no use in JSON, and building one is not paid for.
  if (kind === 'structExpr' && value.messageName) return { id: expr.id, name: `type ${value.messageName}` };
  if (kind === 'callExpr' && /^[a-z]/i.test(value.function) && !environment.funcs.find(value.function)) {
    return { id: expr.id, name: `function ${value.function}` };
  }
  for (const child of childrenOf(expr)) {
    const isInLoop = kind === 'comprehensionExpr' && child !== value.iterRange;
    const inScope = isInLoop ? [...variables, value.iterVar, value.accuVar] : variables;
    const unknown = limits.nested(() => firstUnknown(child, inScope, limits));
    if (unknown) return unknown;
  }
  return undefined;
}

/** The library makes an Error of every failure, even one that `||` then ignores. Their stacks would be most of the cost. */
function withoutStacks<T>(run: () => T): T {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return run();
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

export function compileCel(source: string, compileMeter: Meter) {
  const { expr, sourceInfo } = parseWithinLimits(source);
  if (!expr) throw new CelError('the expression is empty', 0);
  const offsetOf = (id: bigint | undefined) => sourceInfo?.positions[String(id)];
  const unknown = firstUnknown(expr, ['value', 'self', 'other', ...TYPE_NAMES], compileMeter);
  if (unknown) throw new CelError(`unknown ${unknown.name}`, offsetOf(unknown.id));
  addPayments(expr);
  const evaluate = plan(environment, expr);

  return ({ value = null, self, other }: StepInput, stepMeter: Meter): Json => {
    meter = stepMeter;
    const variables = { value: toCel(value, meter), self: toCel(self, meter), other: toCel(other, meter) };
    const result = withoutStacks(() => evaluate(variables));
    if (!isCelError(result)) return fromCel(result, meter);
    const { message, cause, exprId } = result;
    // `&&` and `||` keep only the message of an error that they pass on.
    const limit = message.startsWith('the limit of ') ? new LimitError(message) : undefined;
    const isSafe = limit || cause instanceof ValueError || SAFE_MESSAGE.test(message);
    const shown = isSafe ? message.slice(0, 256) : 'the value cannot be converted';
    throw new CelError(shown, offsetOf(exprId), { cause: limit });
  };
}
