import { toText } from '../bytes.ts';
import { refuse } from '../errors.ts';
import { deepEqual, isTrue, kindOf, typeOf } from '../values.ts';
import { type Functions, fn, variadic } from './signature.ts';

const MAX_FAILURE_BYTES = 256;

/** Choices between values, and questions about their types. */
export const defaults: Functions = {
  default: variadic(['any'], 'any', (fallback, [given]) => (isTrue(given) ? given : fallback)),
  empty: fn(['any'], (value) => !isTrue(value)),
  coalesce: variadic([], 'any', (values) => values.find(isTrue)),
  all: variadic([], 'any', (values) => values.every(isTrue)),
  any: variadic([], 'any', (values) => values.some(isTrue)),
  ternary: fn(['any', 'any', 'bool'], (yes, no, condition) => (condition ? yes : no)),
  fail: fn(['string'], (message) => refuse(toText(message.slice(0, MAX_FAILURE_BYTES)))),
  typeOf: fn(['any'], typeOf),
  typeIs: fn(['string', 'any'], (type, value) => type === typeOf(value)),
  typeIsLike: fn(['string', 'any'], (type, value) => type === typeOf(value)),
  kindOf: fn(['any'], kindOf),
  kindIs: fn(['string', 'any'], (kind, value) => kind === kindOf(value)),
  deepEqual: fn(['any', 'any'], deepEqual),
};
