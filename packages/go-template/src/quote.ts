import { type Bytes, charactersOf, toBytes, toText } from './bytes.ts';

const NAMED_ESCAPES: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };
const ESCAPE_NAMES = new Map(Object.entries(NAMED_ESCAPES).map(([name, character]) => [character, name]));

export const isPrintable = (character: string): boolean => /^[\p{L}\p{M}\p{N}\p{P}\p{S} ]$/u.test(character);
export const isCodePoint = (code: number): boolean => code >= 0 && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
export const hex = (code: number, width: number): string => code.toString(16).padStart(width, '0');

/** Go's strconv.Quote, with the given quotation mark. */
export function quote(bytes: Bytes, mark = '"', asciiOnly = false): Bytes {
  const escaped = charactersOf(bytes).map((character) => {
    if (character === mark || character === '\\') return `\\${character}`;
    if (character.length === 1) {
      if (character >= ' ' && character <= '~') return character;
      return `\\${ESCAPE_NAMES.get(character) ?? `x${hex(character.charCodeAt(0), 2)}`}`;
    }
    const text = toText(character);
    if (!asciiOnly && isPrintable(text)) return character;
    const code = text.codePointAt(0) ?? 0;
    return code > 0xffff ? `\\U${hex(code, 8)}` : `\\u${hex(code, 4)}`;
  });
  return mark + escaped.join('') + mark;
}

const PIECE = /\\(?:x[\da-fA-F]{2}|[0-3][0-7]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|.)|./gsu;

interface Piece {
  code: number;
  bytes: Bytes;
}

function readPiece(piece: string, mark: string): Piece | undefined {
  const ofCharacter = (character: string) => ({ code: character.codePointAt(0) ?? 0, bytes: toBytes(character) });
  const ofByte = (code: number) => ({ code, bytes: String.fromCharCode(code) });
  if (!piece.startsWith('\\')) return ofCharacter(piece);
  const letter = piece.charAt(1);
  if (piece.length === 2) {
    const character = letter === mark || letter === '\\' ? letter : NAMED_ESCAPES[letter];
    return character === undefined ? undefined : ofCharacter(character);
  }
  if (/\d/.test(letter)) return ofByte(Number.parseInt(piece.slice(1), 8));
  const code = Number.parseInt(piece.slice(2), 16);
  if (letter === 'x') return ofByte(code);
  return isCodePoint(code) ? ofCharacter(String.fromCodePoint(code)) : undefined;
}

/** The characters of a "string" or 'c' constant, or nothing if an escape is wrong. */
export function unquote(constant: string): Piece[] | undefined {
  const pieces = (constant.slice(1, -1).match(PIECE) ?? []).map((piece) => readPiece(piece, constant.charAt(0)));
  return pieces.every((piece) => piece !== undefined) ? pieces : undefined;
}
