import { refuse } from '../errors.ts';
import { display } from '../format.ts';
import type { Meter } from '../meter.ts';
import { fitsInt64, parseFloat64, parseInteger, shortestDigits } from '../numbers.ts';
import { Int, List, type Value } from '../values.ts';
import { type Functions, fn, variadic } from './signature.ts';

const MIN_INT64 = -(2n ** 63n);

/** Sprig takes whatever is not a number for 0. */
export function toInt64(value: Value): bigint {
  if (value instanceof Int) return BigInt.asIntN(64, value.value);
  if (typeof value === 'number') return Math.abs(value) < 2 ** 63 ? BigInt(Math.trunc(value)) : MIN_INT64;
  if (typeof value !== 'string') return value === true ? 1n : 0n;
  const integer = parseInteger(value.replace(/\.0+$/, '')) ?? 0n;
  return fitsInt64(integer) ? integer : 0n;
}

function toFloat64(value: Value): number {
  if (typeof value === 'number') return value;
  if (typeof value === 'string') return parseFloat64(value) ?? 0;
  return Number(value instanceof Int ? value.value : value === true);
}

const int64 = (value: bigint) => new Int(value, 'int64');
const divisor = (value: bigint) => (value === 0n ? refuse('division by zero') : value);

type Operation<T> = (a: T, b: T) => T;

const foldIntegers = (operation: Operation<bigint>, values: Value[]) =>
  int64(values.map(toInt64).reduce((a, b) => BigInt.asIntN(64, operation(a, b))));
const ofIntegers = (operation: Operation<bigint>) =>
  variadic(['any'], 'any', (first, rest) => foldIntegers(operation, [first, ...rest]));
const ofTwoIntegers = (operation: Operation<bigint>) => fn(['any', 'any'], (a, b) => foldIntegers(operation, [a, b]));
const ofFloats = (operation: Operation<number>) =>
  variadic(['any'], 'any', (first, rest) => [first, ...rest].map(toFloat64).reduce((a, b) => operation(a, b)));

/** units × 10^exponent. Sprig calculates in decimal, so that 0.1 + 0.2 is 0.3. */
interface Decimal {
  units: bigint;
  exponent: number;
}
const QUOTIENT_DECIMALS = 16;

function toDecimal(value: Value): Decimal {
  const float = toFloat64(value);
  if (!Number.isFinite(float)) refuse('cannot calculate with NaN or infinity');
  const { digits, point } = shortestDigits(float);
  return { units: BigInt(digits) * (float < 0 ? -1n : 1n), exponent: point - digits.length };
}

const unitsAt = ({ units, exponent }: Decimal, lower: number) => units * 10n ** BigInt(exponent - lower);

const sum: Operation<Decimal> = (a, b) => {
  const exponent = Math.min(a.exponent, b.exponent);
  return { units: unitsAt(a, exponent) + unitsAt(b, exponent), exponent };
};
const difference: Operation<Decimal> = (a, b) => sum(a, { ...b, units: -b.units });
const product: Operation<Decimal> = (a, b) => ({ units: a.units * b.units, exponent: a.exponent + b.exponent });
const quotient: Operation<Decimal> = (a, b) => {
  const lower = Math.min(a.exponent, b.exponent);
  const halves = (2n * unitsAt(a, lower - QUOTIENT_DECIMALS)) / divisor(unitsAt(b, lower));
  return { units: halves / 2n + (halves % 2n), exponent: -QUOTIENT_DECIMALS };
};

function foldDecimals(operation: Operation<Decimal>, values: Value[], meter: Meter): number {
  const { units, exponent } = values.map(toDecimal).reduce((a, b) => {
    meter.spend(20 + a.units.toString(16).length + Math.abs(a.exponent) + Math.abs(b.exponent));
    return operation(a, b);
  });
  return Number(`${units}e${exponent}`);
}

const ofDecimals = (operation: Operation<Decimal>) =>
  variadic(['any'], 'any', (first, rest, meter) => foldDecimals(operation, [first, ...rest], meter));

function round(value: Value, places: number, [threshold = 0.5]: number[]): number {
  const scale = Number(`1e${places}`);
  const scaled = scale * toFloat64(value);
  return (scaled % 1 >= threshold ? Math.ceil(scaled) : Math.floor(scaled)) / scale;
}

/** From `start` up or down to just before `stop`. */
function count(start: number, stop: number, step: number, meter: Meter): Int[] {
  const length = step === 0 ? 0 : Math.max(0, Math.ceil((stop - start) / step));
  meter.spend(4 * length);
  return Array.from({ length }, (_, index) => new Int(start + index * step));
}

/** `seq END`, `seq START END` or `seq START STEP END`, with the end included. */
function sequence(bounds: number[], meter: Meter): string {
  const end = bounds.at(-1);
  if (end === undefined || bounds.length > 3) return '';
  const [start = 1, step] = bounds.slice(0, -1);
  const direction = end < start ? -1 : 1;
  return count(start, end + direction, step ?? direction, meter)
    .map(({ value }) => value)
    .join(' ');
}

/** The digits of one base and nothing else, or 0. */
function plainInteger(text: string, digits: RegExp, prefix: string): bigint {
  return digits.test(text) ? (parseInteger(text.replace(/^([+-]?)0*(?=\d)/, `$1${prefix}`)) ?? 0n) : 0n;
}

const clamp = (value: bigint) => (fitsInt64(value) ? value : value < 0n ? MIN_INT64 : -MIN_INT64 - 1n);
const larger: Operation<bigint> = (a, b) => (b - a > 0n ? b : a);
const max = ofIntegers(larger);

export const arithmetic: Functions = {
  int: fn(['any'], (value) => new Int(toInt64(value))),
  int64: fn(['any'], (value) => int64(toInt64(value))),
  float64: fn(['any'], toFloat64),
  atoi: fn(['string'], (bytes) => new Int(clamp(plainInteger(bytes, /^[+-]?\d+$/, '')))),
  toDecimal: fn(['any'], (value, meter) => {
    const integer = plainInteger(display(value, meter), /^[+-]?[0-7]+$/, '0o');
    return int64(fitsInt64(integer) ? integer : 0n);
  }),
  add: variadic([], 'any', (values) => foldIntegers((a, b) => a + b, [0, ...values])),
  add1: fn(['any'], (value) => int64(toInt64(value) + 1n)),
  sub: ofTwoIntegers((a, b) => a - b),
  mul: ofIntegers((a, b) => a * b),
  div: ofTwoIntegers((a, b) => a / divisor(b)),
  mod: ofTwoIntegers((a, b) => a % divisor(b)),
  max,
  biggest: max,
  min: ofIntegers((a, b) => -larger(-a, -b)),
  addf: variadic([], 'any', (values, meter) => foldDecimals(sum, [0, ...values], meter)),
  add1f: fn(['any'], (value, meter) => foldDecimals(sum, [value, 1], meter)),
  subf: ofDecimals(difference),
  mulf: ofDecimals(product),
  divf: ofDecimals(quotient),
  maxf: ofFloats(Math.max),
  minf: ofFloats(Math.min),
  floor: fn(['any'], (value) => Math.floor(toFloat64(value))),
  ceil: fn(['any'], (value) => Math.ceil(toFloat64(value))),
  round: variadic(['any', 'int'], 'float', round),
  until: fn(['int'], (stop, meter) => new List(count(0, stop, stop < 0 ? -1 : 1, meter), 'int')),
  untilStep: fn(['int', 'int', 'int'], (start, stop, step, meter) => new List(count(start, stop, step, meter), 'int')),
  seq: variadic([], 'int', sequence),
};
