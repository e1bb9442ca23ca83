import { randomUUID } from 'node:crypto';

/**
 * JSON that keeps 64-bit integers, as bigint. Node 20 cannot read a number's source text, so a long integer
 * travels through the native parser as a string behind a mark that no input can guess.
 */
const MARK = randomUUID();
const LONG_NUMBER = /[:,[]\s*-?\d{16}/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, 'g');

const isUnsafeInteger = (token: string) => /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));

export function parseJson(text: string): unknown {
  try {
    if (!LONG_NUMBER.test(text)) return JSON.parse(text);
    return JSON.parse(
      text.replace(STRING_OR_NUMBER, (token) => (isUnsafeInteger(token) ? `"${MARK}${token}"` : token)),
      (_, value) => (typeof value === 'string' && value.startsWith(MARK) ? BigInt(value.slice(MARK.length)) : value),
    );
  } catch {
    // The native message quotes the input, which may be a Secret.
    throw new SyntaxError('the reply is not valid JSON');
  }
}

export const stringifyJson = (value: unknown): string =>
  JSON.stringify(value, (_, field) => (typeof field === 'bigint' ? `${MARK}${field}` : field)).replace(MARKED, '$1');
