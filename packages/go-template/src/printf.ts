import { type Bytes, charactersOf } from './bytes.ts';
import { type Directive, display, format } from './format.ts';
import type { Meter } from './meter.ts';
import { Int, isNil, typeOf, type Value } from './values.ts';

/** `%`, flags, a width, a precision and a verb. `[n]` before any of the last three chooses the argument. */
const DIRECTIVE =
  /%([-+# 0]*)(?:(?:\[(\d+)\])?(\*)|(\d+))?(?:(\.)(?:(?:\[(\d+)\])?(\*)|(\d*)))?(?:\[(\d+)\])?([\xc2-\xf4][\x80-\xbf]*|.|$)/gs;
const MAX_WIDTH = 1_000_000;

/** Go's fmt.Sprintf, which writes its complaints into the result. */
export function printf(layout: Bytes, values: readonly Value[], meter: Meter): Bytes {
  let next = 0;
  let isReordered = false;

  function expand(match: RegExpMatchArray): Bytes {
    const [, flags = '', widthIndex, widthStar, width, dot, precisionIndex, precisionStar, precision, index, verb] =
      match;
    let complaints = '';
    let hasBadIndex = false;
    const choose = (position: string | undefined) => {
      if (position === undefined) return;
      isReordered = true;
      if (Number(position) >= 1 && Number(position) <= values.length) next = Number(position) - 1;
      else hasBadIndex = true;
    };
    const takeNumber = (position: string | undefined, least: number, complaint: string) => {
      choose(position);
      const value = next < values.length ? values[next++] : undefined;
      if (value instanceof Int && value.value >= least && value.value <= MAX_WIDTH) return Number(value.value);
      complaints += complaint;
      return undefined;
    };

    const signedWidth = (widthStar ? takeNumber(widthIndex, -MAX_WIDTH, '%!(BADWIDTH)') : Number(width ?? 0)) ?? 0;
    const directive: Directive = {
      verb: charactersOf(verb ?? '')[0] ?? '',
      flags: signedWidth < 0 ? `${flags}-` : flags,
      width: Math.abs(signedWidth),
    };
    if (dot) directive.precision = precisionStar ? takeNumber(precisionIndex, 0, '%!(BADPREC)') : Number(precision);
    choose(index);

    if (!verb) return `${complaints}%!(NOVERB)`;
    if (verb === '%') return `${complaints}%`;
    if (hasBadIndex) return `${complaints}%!${verb}(BADINDEX)`;
    if (next >= values.length) return `${complaints}%!${verb}(MISSING)`;
    return complaints + format(values[next++], directive, meter);
  }

  meter.spend(layout.length);
  let result = '';
  let copied = 0;
  for (const match of layout.matchAll(DIRECTIVE)) {
    meter.spend(8);
    result += layout.slice(copied, match.index) + expand(match);
    copied = match.index + match[0].length;
  }
  result += layout.slice(copied);
  if (isReordered || next >= values.length) return result;
  const extra = values
    .slice(next)
    .map((value) => (isNil(value) ? '<nil>' : `${typeOf(value)}=${display(value, meter)}`));
  return `${result}%!(EXTRA ${extra.join(', ')})`;
}

/** Go's fmt.Sprint, which puts a space between two values if neither is a string. */
export const print = (values: readonly Value[], meter: Meter): Bytes =>
  values
    .map((value, index) => {
      const needsSpace = index > 0 && typeof value !== 'string' && typeof values[index - 1] !== 'string';
      return (needsSpace ? ' ' : '') + display(value, meter);
    })
    .join('');
