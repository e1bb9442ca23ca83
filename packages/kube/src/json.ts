import { randomUUID } from 'node:crypto';

/**
 * JSON that keeps 64-bit integers, as bigint. Node 20 cannot read a number's source text, so a long integer
 * travels through the native parser as a string behind a mark that no input can guess.
 */
const MARK = randomUUID();
const LONG_NUMBER = /[:,[]\s*-?\d{16}/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, 'g');
/** A server reads an apply as YAML, which folds these into spaces or refuses them, unless they are escaped. */
const NOT_YAML = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;

const isUnsafeInteger = (token: string) => /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));

/** A reviver would recurse, and a server accepts deeper objects than the stack holds. */
function unmark(parsed: unknown): unknown {
  const root = { parsed };
  const holders: Record<string, unknown>[] = [root];
  for (const holder of holders) {
    for (const [key, value] of Object.entries(holder)) {
      if (typeof value === 'string' && value.startsWith(MARK)) holder[key] = BigInt(value.slice(MARK.length));
      else if (typeof value === 'object' && value !== null) holders.push(value as Record<string, unknown>);
    }
  }
  return root.parsed;
}

export function parseJson(text: string): unknown {
  try {
    if (!LONG_NUMBER.test(text)) return JSON.parse(text);
    return unmark(
      JSON.parse(text.replace(STRING_OR_NUMBER, (token) => (isUnsafeInteger(token) ? `"${MARK}${token}"` : token))),
    );
  } catch {
    // The native message quotes the input, which may be a Secret.
    throw new SyntaxError('the reply is not valid JSON');
  }
}

/** A replacer is slow, so it is used only once the native way has met a bigint. */
function withIntegers(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch {
    const marked = JSON.stringify(value, (_, field) => (typeof field === 'bigint' ? `${MARK}${field}` : field));
    return marked.replace(MARKED, '$1');
  }
}

export const stringifyJson = (value: unknown): string =>
  withIntegers(value).replace(NOT_YAML, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
