import { isAscii, toBytes, toText } from '../bytes.ts';
import { type Functions, fn } from './signature.ts';

/** Go maps one letter to one letter, so ß stays. */
const oneLetter = (changed: string, original: string) => ([...changed].length === 1 ? changed : original);
const upper = (text: string) => text.replace(/./gsu, (letter) => oneLetter(letter.toUpperCase(), letter));
const lower = (text: string) => text.replace(/./gsu, (letter) => [...letter.toLowerCase()][0] ?? letter);

const onText = (change: (text: string) => string) =>
  fn(['characters'], (bytes, meter) => {
    meter.spend(2 * bytes.length);
    return toBytes(change(toText(bytes)));
  });

/** ASCII is left to the runtime, so that a long text stays cheap. */
const caseChange = (ofAscii: (text: string) => string, ofText: (text: string) => string) =>
  fn(['string'], (bytes, meter) => {
    if (isAscii(bytes)) return ofAscii(bytes);
    meter.spend(2 * bytes.length);
    return toBytes(ofText(toText(bytes)));
  });

const CONNECTOR = String.raw`[\-_\p{White_Space}]`;
/** Chinese, Japanese and Korean ideographs do not count as letters of a word. */
const LETTER = String.raw`(?![\u3400-\u4d85\u4e00-\u9fcc\u{20000}-\u{2b81d}])\p{L}`;
const SMALL = String.raw`(?:(?!\p{Lu})${LETTER})`;
const WORD = new RegExp(
  [
    `(?<connector>${CONNECTOR}+)`,
    String.raw`(?<punctuation>\p{P}+)`,
    String.raw`(?<capital>\p{Lu}${SMALL}+|\p{Lu}+(?!${SMALL}))`,
    `(?<small>${SMALL}+)`,
    String.raw`(?<number>\p{N}+)`,
    String.raw`(?:(?!${CONNECTOR}|${LETTER}|[\p{N}\p{P}]).)+`,
  ].join('|'),
  'gsu',
);

/** snake_case and kebab-case. A number joins the small letters after it (`http_2xx`), or else the word before. */
function joinWords(text: string, connector: string): string {
  const words = [...text.matchAll(WORD)].map(({ 0: word, groups = {} }) => ({ word, is: groups }));
  let afterBreak = true;
  let afterNumber = false;
  const pieces = words.map(({ word, is }, index) => {
    const isBreak = Boolean(is.connector || is.punctuation);
    const continuesNumber = afterNumber && Boolean(is.small || is.number);
    const endsWord = Boolean(is.number) && !words[index + 1]?.is.small;
    const startsWord = !isBreak && !afterBreak && !continuesNumber && !endsWord;
    afterBreak = isBreak;
    afterNumber = continuesNumber || Boolean(is.number);
    if (is.connector) return connector.repeat(word.length);
    return (startsWord ? connector : '') + (is.capital ? lower(word) : word);
  });
  return pieces.join('');
}

const PASCAL_WORD = new RegExp(`(${CONNECTOR}*)(?:((?!${CONNECTOR}).)((?:(?!${CONNECTOR}).)*)|$)`, 'gsu');

/** Each word loses one connector before it, and the capitals that follow its first. */
const pascalCase = (text: string) =>
  text.replace(PASCAL_WORD, (whole, connectors: string, first: string | undefined, rest: string, offset: number) => {
    if (first === undefined) return whole;
    const tail = /\p{Lu}/u.test(first) ? rest.replace(/^\p{Lu}+/u, lower) : rest;
    return (offset === 0 ? connectors : connectors.slice(0, -1)) + upper(first) + tail;
  });

export const letterCase: Functions = {
  upper: caseChange((text) => text.toUpperCase(), upper),
  lower: caseChange((text) => text.toLowerCase(), lower),
  title: onText((text) => text.replace(/(?<=^|[^\w\P{ASCII}]|\p{White_Space})./gsu, upper)),
  untitle: onText((text) => text.replace(/(?<=^|\p{White_Space})./gsu, lower)),
  swapcase: onText((text) => text.replace(/\p{LC}/gu, (letter) => (/\p{Ll}/u.test(letter) ? upper : lower)(letter))),
  nospace: onText((text) => text.replace(/\p{White_Space}/gu, '')),
  initials: onText((text) => text.match(/(?<=^|\p{White_Space})\P{White_Space}/gu)?.join('') ?? ''),
  snakecase: onText((text) => joinWords(text, '_')),
  kebabcase: onText((text) => joinWords(text, '-')),
  camelcase: onText(pascalCase),
};
