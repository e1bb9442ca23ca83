import { type Bytes, toBytes } from './bytes.ts';
import { TemplateError } from './errors.ts';
import type { Token } from './lex.ts';
import { fitsInt64, parseFloat64, parseInteger } from './numbers.ts';
import { unquote } from './quote.ts';
import { Int } from './values.ts';

export function stringConstant({ text, offset }: Token): Bytes {
  if (text.startsWith('`')) return toBytes(text.slice(1, -1).replaceAll('\r', ''));
  const pieces = unquote(text);
  if (!pieces) throw new TemplateError('invalid escape in a string: double the backslash, or use `backquotes`', offset);
  return pieces.map(({ bytes }) => bytes).join('');
}

export function characterConstant({ text, offset }: Token): Int {
  const [piece, ...more] = unquote(text) ?? [];
  if (!piece || more.length > 0) throw new TemplateError(`${text} is not one character: use "double quotes"`, offset);
  return new Int(piece.code);
}

export function numberConstant({ text, offset }: Token): Int | number {
  const integer = parseInteger(text);
  if (integer !== undefined && fitsInt64(integer)) return new Int(integer);
  const float = /[.ep]/i.test(text) ? parseFloat64(text) : undefined;
  if (float === undefined) throw new TemplateError(`${text} is not a 64-bit integer or float`, offset);
  return float;
}
