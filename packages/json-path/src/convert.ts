/** What gjson makes of a result, or of none, when asked for one type. */
import { encode, type Json, type Meter } from './json.ts';

const MAX_NUMBER_LENGTH = 400;

function withoutExponent(value: number): string {
  const [, sign, first, rest = '', exponent] = /^(-?)(\d)(?:\.(\d+))?e(.+)$/.exec(String(value)) ?? [];
  if (exponent === undefined) return String(value);
  const power = Number(exponent);
  return sign + (power > 0 ? (first + rest).padEnd(power + 1, '0') : `0.${'0'.repeat(-power - 1)}${first}${rest}`);
}

export function asText(value: Json | undefined, meter: Meter): string {
  if (value === undefined || value === null) return '';
  if (typeof value === 'number') return withoutExponent(value);
  return typeof value === 'string' ? value : encode(value, meter);
}

export function asBool(value: Json | undefined): boolean {
  if (typeof value === 'string') return /^(?:1|t|true)$/i.test(value);
  return typeof value !== 'object' && Boolean(value);
}

export function asFloat(value: Json | undefined): number {
  if (typeof value === 'string' && value.length > MAX_NUMBER_LENGTH) return 0;
  if (typeof value === 'string') return /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i.test(value) ? Number(value) : 0;
  return typeof value === 'object' ? 0 : Number(value ?? 0);
}

export function asInt(value: Json | undefined): bigint {
  if (typeof value === 'bigint') return value;
  if (typeof value === 'string') return /^-?\d{1,64}$/.test(value) ? BigInt.asIntN(64, BigInt(value)) : 0n;
  const float = asFloat(value);
  return Math.abs(float) < 2 ** 63 ? BigInt(Math.trunc(float)) : -(2n ** 63n);
}
