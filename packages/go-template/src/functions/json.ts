import { type Bytes, toBytes, toText } from '../bytes.ts';
import { refuse, ValueError } from '../errors.ts';
import type { Meter } from '../meter.ts';
import { hex } from '../quote.ts';
import { fromJson, Int, isNil, List, Struct, type Value } from '../values.ts';
import { type Functions, fn, withMustNames } from './signature.ts';

interface Style {
  /** The characters that Go escapes beyond those that JSON demands. */
  escapes: RegExp;
  indent: string;
}
const RAW: Style = { escapes: /[\u2028\u2029]/g, indent: '' };
const COMPACT: Style = { escapes: /[<>&\u2028\u2029]/g, indent: '' };
const PRETTY: Style = { ...COMPACT, indent: '  ' };

/** Go's json.Marshal. */
function encode(value: Value, style: Style, meter: Meter, margin = ''): Bytes {
  meter.spend(4);
  if (isNil(value)) return 'null';
  if (typeof value === 'boolean') return String(value);
  if (value instanceof Int) return String(value.value);
  if (typeof value === 'number') {
    if (!Number.isFinite(value)) refuse('JSON has no NaN or infinity');
    return Object.is(value, -0) ? '-0' : String(value);
  }
  if (typeof value === 'string') {
    meter.spend(value.length / 4);
    const escapeOf = (character: string) => {
      meter.spend(2);
      return `\\u${hex(character.charCodeAt(0), 4)}`;
    };
    return toBytes(JSON.stringify(toText(value)).replace(style.escapes, escapeOf));
  }
  if (!(value instanceof Struct) && value.isNil) return 'null';

  const inner = margin + style.indent;
  const encodeItem = (item: Value) => encode(item, style, meter, inner);
  const encodeEntry = ([key, item]: [Bytes, Value]) => `${encodeItem(key)}:${style.indent && ' '}${encodeItem(item)}`;
  const parts = meter.nested(() => {
    if (value instanceof List) return value.items.map(encodeItem);
    return (value instanceof Struct ? [...value.fields] : value.sorted(meter)).map(encodeEntry);
  });
  const newline = parts.length > 0 && style.indent ? '\n' : '';
  meter.spendBytes(parts.reduce((sum, part) => sum + inner.length + part.length, 0));
  const body = parts.map((part) => newline + inner + part).join(',') + (newline && newline + margin);
  return value instanceof List ? `[${body}]` : `{${body}}`;
}

function decode(bytes: Bytes, meter: Meter): Value {
  meter.spend(bytes.length / 2);
  let json: unknown;
  try {
    json = JSON.parse(toText(bytes));
  } catch {
    meter.spend(100);
    refuse('the text is not JSON');
  }
  return fromJson(json, meter, 'float64');
}

/** The functions without `must` hide a failure, though never a passed limit. */
function orElse(fallback: Value, run: () => Value, meter: Meter): Value {
  try {
    return run();
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    meter.spend(100);
    return fallback;
  }
}

const strictly = (style: Style) => fn(['any'], (value, meter) => encode(value, style, meter));
const leniently = (style: Style) => fn(['any'], (value, meter) => orElse('', () => encode(value, style, meter), meter));

export const json: Functions = {
  toJson: leniently(COMPACT),
  mustToJson: strictly(COMPACT),
  toPrettyJson: leniently(PRETTY),
  mustToPrettyJson: strictly(PRETTY),
  ...withMustNames({ toRawJson: strictly(RAW) }),
  fromJson: fn(['string'], (bytes, meter) => orElse(null, () => decode(bytes, meter), meter)),
  mustFromJson: fn(['string'], decode),
};

export const toJson = (value: Value, meter: Meter): Bytes => encode(value, COMPACT, meter);
