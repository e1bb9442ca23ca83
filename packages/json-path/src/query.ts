import { asBool, asFloat } from './convert.ts';
import type { Json, Meter } from './json.ts';
import type { Query } from './parse.ts';
import { fitsPattern } from './wildcard.ts';

/** The operands with a tilde, which ask what a value is like. */
const LIKENESSES = new Map<string, (value: Json | undefined) => boolean>([
  ['~*', (value) => value !== undefined],
  ['~null', (value) => value === undefined || value === null],
  ['~true', asBool],
  ['~false', (value) => (typeof value === 'string' ? /^(?:0|f|false)$/i.test(value) : !value)],
]);

function compare<T>(a: T, operator: string, b: T): boolean {
  if (operator === '!=') return a < b || a > b;
  if (a < b) return operator.startsWith('<');
  return a > b ? operator.startsWith('>') : operator.endsWith('=');
}

function compareBoolean(value: boolean, operator: string, operand: string): boolean {
  if (operand === 'true' || operand === 'false') {
    // As in gjson, true is never <= anything, and false never >= anything.
    return operator !== (value ? '<=' : '>=') && compare(value, operator, operand === 'true');
  }
  return operator === '!=' || operator === (value ? '>=' : '<=');
}

/** Whether the value at a query's path satisfies its comparison. The operand is read as the value's type. */
export function satisfies(value: Json | undefined, { operator, operand }: Query, meter: Meter): boolean {
  meter.spendBytes(operand.length);
  if (operand.startsWith('~')) {
    const isLike = LIKENESSES.get(operand);
    return isLike !== undefined && compareBoolean(isLike(value), operator, 'true');
  }
  if (value === undefined || operator === '') return value !== undefined;
  if (typeof value === 'object') return false;
  if (typeof value === 'boolean') return compareBoolean(value, operator, operand);
  if (typeof value !== 'string') {
    return compare<number | bigint>(value, operator, /^-?\d{1,20}$/.test(operand) ? BigInt(operand) : asFloat(operand));
  }
  if (operator.endsWith('%')) return fitsPattern(value, operand, meter) === (operator === '%');
  return compare(value, operator, operand);
}
