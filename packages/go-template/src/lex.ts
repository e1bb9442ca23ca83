import { TemplateError } from './errors.ts';

export interface Token {
  type:
    | 'text'
    | 'open'
    | 'close'
    | 'space'
    | 'word'
    | 'field'
    | 'variable'
    | 'number'
    | 'string'
    | 'character'
    | 'sign'
    | 'end';
  text: string;
  offset: number;
}

const SPACES = ' \t\r\n';
const OPEN = /\{\{(-[ \t\r\n])?/y;
const CLOSE = /\}\}|[ \t\r\n]-\}\}[ \t\r\n]*/y;
const NAME_END = /[ \t\r\n.,|:()]|\}\}|$/y;
const PATTERNS: [Token['type'], RegExp][] = [
  ['close', CLOSE],
  ['space', /(?:[ \t\r\n](?!-\}\}))+/y],
  ['string', /"(?:[^"\\\n]|\\[^\n])*"|`[^`]*`/y],
  ['character', /'(?:[^'\\\n]|\\[^\n])*'/y],
  ['number', /(?=[-+\d]|\.\d)[-+]?(?:0x[\da-f_]*(?:\.[\da-f_]*)?(?:p[-+]?)?|[\d_]*\.?[\d_]*(?:e[-+]?)?)\w*/iy],
  ['field', /\.[\p{L}\p{Nd}_]*/uy],
  ['variable', /\$[\p{L}\p{Nd}_]*/uy],
  ['word', /[\p{L}\p{Nd}_]+/uy],
  ['sign', /:=|[=|(),]/y],
];

function matchAt(pattern: RegExp, source: string, offset: number): string | undefined {
  pattern.lastIndex = offset;
  return pattern.exec(source)?.[0];
}

function tokenInAction(source: string, offset: number): Token {
  const unexpected = (at: number) => new TemplateError(`unexpected ${JSON.stringify(source.charAt(at))}`, at);
  for (const [type, pattern] of PATTERNS) {
    const text = matchAt(pattern, source, offset);
    if (text === undefined) continue;
    const isName = type === 'word' || type === 'field' || type === 'variable';
    if (isName && matchAt(NAME_END, source, offset + text.length) === undefined) throw unexpected(offset + text.length);
    return { type, text, offset };
  }
  throw '"`\''.includes(source.charAt(offset)) ? new TemplateError('unclosed quotation', offset) : unexpected(offset);
}

/** Where the text goes on after the comment that starts at `offset`. */
function skipComment(source: string, offset: number): number {
  const end = source.indexOf('*/', offset + 2);
  const close = end < 0 ? undefined : matchAt(CLOSE, source, end + 2);
  if (close === undefined) throw new TemplateError('a comment must end with */}}', offset);
  return end + 2 + close.length;
}

/** Splits a template into tokens, less its comments and the white space that `{{-` and `-}}` trim. */
export function lex(source: string): Token[] {
  const tokens: Token[] = [];
  let offset = 0;
  while (offset < source.length) {
    const found = source.indexOf('{{', offset);
    const start = found < 0 ? source.length : found;
    const open = matchAt(OPEN, source, start) ?? '';
    let textEnd = start;
    while (open.includes('-') && textEnd > offset && SPACES.includes(source.charAt(textEnd - 1))) textEnd--;
    if (textEnd > offset) tokens.push({ type: 'text', text: source.slice(offset, textEnd), offset });
    if (!open) break;

    offset = start + open.length;
    if (source.startsWith('/*', offset)) {
      offset = skipComment(source, offset);
      continue;
    }
    tokens.push({ type: 'open', text: '{{', offset: start });
    while (tokens.at(-1)?.type !== 'close') {
      if (offset >= source.length) throw new TemplateError('unclosed action: }} is missing', start);
      const token = tokenInAction(source, offset);
      tokens.push(token);
      offset += token.text.length;
    }
  }
  return tokens;
}
