/** Numbers to and from text, as Go's strconv has them. */

/** The number 0.DIGITS × 10^point. Zero has no digits. */
interface Digits {
  digits: string;
  point: number;
}

const withoutZeros = (digits: string, point: number): Digits => {
  let end = digits.length;
  while (digits[end - 1] === '0') end--;
  return { digits: digits.slice(0, end), point: end === 0 ? 1 : point };
};

/** The fewest digits that identify a finite number. Its sign is dropped. */
export function shortestDigits(value: number): Digits {
  const [mantissa = '', exponent] = Math.abs(value).toExponential().split('e');
  return withoutZeros(mantissa.replace('.', ''), Number(exponent) + 1);
}

function exactDigits(value: number): Digits {
  let whole = Math.abs(value);
  let doublings = 0;
  for (; !Number.isInteger(whole); doublings++) whole *= 2;
  const digits = String(BigInt(whole) * 5n ** BigInt(doublings));
  return withoutZeros(digits, digits.length - doublings);
}

/** Go rounds a tie to the even digit, where toFixed rounds it up. */
function rounded({ digits, point }: Digits, count: number): Digits {
  if (count >= digits.length) return { digits, point };
  if (count < 0) return withoutZeros('', 0);
  const kept = BigInt(digits.slice(0, count));
  const dropped = digits.slice(count);
  const roundsUp = dropped === '5' ? kept % 2n === 1n : dropped > '5';
  const result = String(roundsUp ? kept + 1n : kept);
  return withoutZeros(result, point + result.length - count);
}

function fixed({ digits, point }: Digits, decimals: number): string {
  const whole = point > 0 ? digits.slice(0, point).padEnd(point, '0') : '0';
  const fraction = point > 0 ? digits.slice(point) : '0'.repeat(-point) + digits;
  return decimals > 0 ? `${whole}.${fraction.padEnd(decimals, '0')}` : whole;
}

function scientific({ digits, point }: Digits, decimals: number): string {
  const exponent = String(Math.abs(point - 1)).padStart(2, '0');
  return `${fixed({ digits, point: 1 }, decimals)}e${point < 1 ? '-' : '+'}${exponent}`;
}

/** The magnitude of a finite number under the verb e, f or g. */
export function formatMagnitude(value: number, verb: string, precision: number | undefined): string {
  if (verb === 'g') {
    const significant = precision === undefined ? 6 : Math.max(precision, 1);
    const number = precision === undefined ? shortestDigits(value) : rounded(exactDigits(value), significant);
    const { digits, point } = number;
    const isExtreme = point < -3 || point > significant;
    return isExtreme ? scientific(number, digits.length - 1) : fixed(number, digits.length - point);
  }
  const exact = exactDigits(value);
  const decimals = precision ?? 6;
  return verb === 'e'
    ? scientific(rounded(exact, decimals + 1), decimals)
    : fixed(rounded(exact, exact.point + decimals), decimals);
}

/** No number that fits 64 bits needs more, and BigInt is slow on long input. */
const MAX_NUMBER_LENGTH = 400;
const INTEGER = /^[+-]?(?:0x(?:_?[\da-f])+|0b(?:_?[01])+|0o(?:_?[0-7])+|0(?:_?[0-7])*|[1-9](?:_?\d)*)$/i;
const DECIMAL_FLOAT = /^[+-]?(?:\d(?:_?\d)*(?:\.(?:\d(?:_?\d)*)?)?|\.\d(?:_?\d)*)(?:e[+-]?\d(?:_?\d)*)?$/i;
const HEX_FLOAT = /^([+-]?)0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?p([+-]?\d+)$/i;

export const fitsInt64 = (value: bigint): boolean => BigInt.asIntN(64, value) === value;

/** An integer as Go source writes it: 0x1f, 0b11, 0o17, 017 or 1_000. */
export function parseInteger(text: string): bigint | undefined {
  if (text.length > MAX_NUMBER_LENGTH || !INTEGER.test(text)) return undefined;
  const magnitude = BigInt(text.replace(/[_+-]/g, '').replace(/^0(?=\d)/, '0o'));
  return text.startsWith('-') ? -magnitude : magnitude;
}

export function parseFloat64(text: string): number | undefined {
  if (text.length > MAX_NUMBER_LENGTH) return undefined;
  if (/^nan$/i.test(text)) return Number.NaN;
  if (/^[+-]?inf(inity)?$/i.test(text)) return text.startsWith('-') ? -Infinity : Infinity;
  const [isHex, sign, whole, fraction = '', exponent] = HEX_FLOAT.exec(text) ?? [];
  if (!isHex && !DECIMAL_FLOAT.test(text)) return undefined;
  const value = isHex
    ? Number(`${sign}1`) * Number(`0x${whole}${fraction}`) * 2 ** (Number(exponent) - 4 * fraction.length)
    : Number(text.replaceAll('_', ''));
  return Number.isFinite(value) ? value : undefined;
}
