/** One value under one verb of Go's fmt. */
import { isUtf8 } from 'node:buffer';
import { type Bytes, charactersOf, toBuffer, toBytes, toText } from './bytes.ts';
import type { Meter } from './meter.ts';
import { formatMagnitude } from './numbers.ts';
import { hex, isCodePoint, isPrintable, quote } from './quote.ts';
import { ANY, Dict, Int, isNil, List, Struct, typeOf, type Value } from './values.ts';

export interface Directive {
  verb: Bytes;
  /** Any of `+-# 0`. */
  flags: string;
  width?: number;
  precision?: number;
}

const BASES: Record<string, number> = { v: 10, d: 10, b: 2, o: 8, O: 8, x: 16, X: 16 };
const BASE_PREFIXES: Record<string, string> = { b: '0b', x: '0x', X: '0X' };
const EXACT_FLOAT_STEPS = 200;

const isGoSyntax = ({ verb, flags }: Directive) => verb === 'v' && flags.includes('#');
const padsWithZeros = ({ flags }: Directive) => flags.includes('0') && !flags.includes('-');

function pad(bytes: Bytes, directive: Directive, filler = padsWithZeros(directive) ? '0' : ' '): Bytes {
  if (!directive.width) return bytes;
  const padding = filler.repeat(Math.max(0, directive.width - charactersOf(bytes).length));
  return directive.flags.includes('-') ? bytes + padding : padding + bytes;
}

function signOf(isNegative: boolean, { verb, flags }: Directive): string {
  if (isNegative) return '-';
  if (flags.includes('+') && verb !== 'v') return '+';
  return flags.includes(' ') ? ' ' : '';
}

function formatCharacter(value: bigint, directive: Directive): Bytes {
  const { verb, flags, precision = 0 } = directive;
  const isValid = isCodePoint(Number(value));
  const character = isValid ? String.fromCodePoint(Number(value)) : '\ufffd';
  if (verb === 'c') return pad(toBytes(character), directive);
  if (verb === 'q') return pad(quote(toBytes(character), "'", flags.includes('+')), directive);
  const digits = BigInt.asUintN(64, value).toString(16).toUpperCase().padStart(Math.max(4, precision), '0');
  const shown = flags.includes('#') && isValid && isPrintable(character) ? ` '${toBytes(character)}'` : '';
  return pad(`U+${digits}${shown}`, directive, ' ');
}

function formatInt({ value, type }: Int, directive: Directive, meter: Meter): Bytes | undefined {
  const { verb, flags, width = 0, precision } = directive;
  if ('cqU'.includes(verb)) return formatCharacter(value, directive);
  // Go has no %f for integers, but templates written for numbers that had become floats use it.
  if (type === 'int64' && 'eEfFgG'.includes(verb)) return formatFloat(Number(value), directive, meter);
  const base = BASES[verb];
  if (!base) return undefined;
  if (precision === 0 && value === 0n) return pad('', directive, ' ');
  const sign = signOf(value < 0n, directive);
  const leastDigits = precision ?? (padsWithZeros(directive) ? width - sign.length : 0);
  let digits = (value < 0n ? -value : value).toString(base).padStart(leastDigits, '0');
  if (verb === 'X') digits = digits.toUpperCase();
  if (flags.includes('#'))
    digits = (base === 8 && !digits.startsWith('0') ? '0' : (BASE_PREFIXES[verb] ?? '')) + digits;
  return pad(sign + (verb === 'O' ? '0o' : '') + digits, directive, ' ');
}

function formatFloat(value: number, directive: Directive, meter: Meter): Bytes | undefined {
  const { verb, width = 0, precision } = directive;
  if (!'veEfFgG'.includes(verb)) return undefined;
  const sign = signOf(value < 0 || Object.is(value, -0), directive);
  if (Number.isNaN(value)) return pad(`${sign}NaN`, directive, ' ');
  if (!Number.isFinite(value)) return pad(`${sign || '+'}Inf`, directive, ' ');
  const style = verb === 'v' ? 'g' : verb.toLowerCase();
  meter.spend(style === 'g' && precision === undefined ? 8 : EXACT_FLOAT_STEPS);
  const magnitude = formatMagnitude(value, style, precision);
  const digits = 'EG'.includes(verb) ? magnitude.toUpperCase() : magnitude;
  return pad(sign + (padsWithZeros(directive) ? digits.padStart(width - sign.length, '0') : digits), directive);
}

function formatHex(bytes: Bytes, { verb, flags, precision }: Directive): Bytes {
  const pairs = [...bytes.slice(0, precision)].map((byte) => hex(byte.charCodeAt(0), 2));
  const prefix = flags.includes('#') && pairs.length > 0 ? '0x' : '';
  const digits = prefix + pairs.join(flags.includes(' ') ? ` ${prefix}` : '');
  return verb === 'X' ? digits.toUpperCase() : digits;
}

const fitsBackquotes = (bytes: Bytes) =>
  isUtf8(toBuffer(bytes)) && !/[^\t -_a-~\x80-\ufefe\uff00-\uffff]/.test(toText(bytes));

function formatString(whole: Bytes, directive: Directive, meter: Meter): Bytes | undefined {
  const { verb, flags, width, precision } = directive;
  if (!'vsqxX'.includes(verb)) return undefined;
  if ('vs'.includes(verb) && !flags && !width && precision === undefined) return whole;
  meter.spend(whole.length);
  if ('xX'.includes(verb)) return pad(formatHex(whole, directive), directive);
  const bytes = charactersOf(whole).slice(0, precision).join('');
  if (isGoSyntax(directive)) return pad(quote(bytes), directive);
  if (verb !== 'q') return pad(bytes, directive);
  if (flags.includes('#') && fitsBackquotes(bytes)) return pad(`\`${bytes}\``, directive);
  return pad(quote(bytes, '"', flags.includes('+')), directive);
}

function formatCollection(value: List | Dict | Struct, directive: Directive, meter: Meter): Bytes {
  const inGoSyntax = isGoSyntax(directive);
  const show = (item: Value) => {
    if (isNil(item)) return inGoSyntax ? `${ANY}(nil)` : '<nil>';
    return format(item, directive, meter);
  };
  if (value instanceof Struct) return `{${[...value.fields.values()].map(show).join(' ')}}`;
  const parts =
    value instanceof List
      ? value.items.map(show)
      : value.sorted(meter).map(([key, item]) => `${show(key)}:${show(item)}`);
  meter.spend(parts.length);
  if (inGoSyntax) return typeOf(value) + (value.isNil ? '(nil)' : `{${parts.join(', ')}}`);
  return `${value instanceof Dict ? 'map' : ''}[${parts.join(' ')}]`;
}

/** Gives nothing if the verb does not suit the value. */
function formatByType(value: Value, directive: Directive, meter: Meter): Bytes | undefined {
  const { verb, precision } = directive;
  if (verb === 'T') return pad(typeOf(value).slice(0, isNil(value) ? undefined : precision), directive);
  if (isNil(value)) return verb === 'v' ? pad('<nil>', directive) : undefined;
  if (typeof value === 'boolean') return 'tv'.includes(verb) ? pad(String(value), directive) : undefined;
  if (typeof value === 'number') return formatFloat(value, directive, meter);
  if (typeof value === 'string') return formatString(value, directive, meter);
  if (value instanceof Int) return formatInt(value, directive, meter);
  if (value instanceof Struct && value.text) return formatString(value.text(), directive, meter);
  return meter.nested(() => formatCollection(value, directive, meter));
}

export function format(value: Value, directive: Directive, meter: Meter): Bytes {
  meter.spend(4 + (directive.width ?? 0) + (directive.precision ?? 0));
  const bytes = formatByType(value, directive, meter);
  if (bytes === undefined) {
    const plain = { ...directive, verb: 'v', flags: directive.flags.replaceAll('#', '') };
    const shown = isNil(value) ? '<nil>' : `${typeOf(value)}=${format(value, plain, meter)}`;
    return `%!${directive.verb}(${shown})`;
  }
  meter.spendBytes(bytes.length);
  return bytes;
}

/** A value as `%v` prints it. */
export const display = (value: Value, meter: Meter): Bytes => format(value, { verb: 'v', flags: '' }, meter);
