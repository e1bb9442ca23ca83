/**
 * A Go string: UTF-8, one byte to a character. Lengths, cuts, order and binary data then behave as in Go.
 * Every string inside a template is of this kind, and ordinary text exists only at the edges.
 */
export type Bytes = string;

const NOT_ASCII = /[\u0080-\uffff]/;
const SPACE = /\p{White_Space}/u;

export const isAscii = (text: string): boolean => !NOT_ASCII.test(text);
export const toBuffer = (bytes: Bytes): Buffer => Buffer.from(bytes, 'latin1');
export const toBytes = (text: string): Bytes => (isAscii(text) ? text : Buffer.from(text).toString('latin1'));
export const toText = (bytes: Bytes): string => (isAscii(bytes) ? bytes : toBuffer(bytes).toString());

/** One character of valid UTF-8, or else a single byte. */
const CHARACTER =
  /[\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|\xed[\x80-\x9f]|[\xe1-\xec\xee\xef][\x80-\xbf])[\x80-\xbf]|(?:\xf0[\x90-\xbf]|\xf4[\x80-\x8f]|[\xf1-\xf3][\x80-\xbf])[\x80-\xbf]{2}|./gs;

export const charactersOf = (bytes: Bytes): Bytes[] => bytes.match(CHARACTER) ?? [];

/** Go's strings.TrimSpace, on text. JavaScript's own trim has another idea of white space. */
export function trimSpace(text: string): string {
  let start = 0;
  let end = text.length;
  while (start < end && SPACE.test(text.charAt(start))) start++;
  while (start < end && SPACE.test(text.charAt(end - 1))) end--;
  return text.slice(start, end);
}
