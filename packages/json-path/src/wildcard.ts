import type { Meter } from './json.ts';

/** Whether the whole text fits a pattern with `*` and `?`, in which a backslash makes the next character plain. */
export function fitsPattern(text: string, pattern: string, meter: Meter): boolean {
  meter.spend((text.length + pattern.length) / 2);
  const characters = [...text];
  const pieces = pattern.match(/\\?./gsu) ?? [];
  let at = 0;
  let piece = 0;
  let lastStar: { piece: number; at: number } | undefined;
  while (at < characters.length) {
    meter.spend(1 / 4);
    const wanted = pieces[piece++];
    if (wanted === '*') lastStar = { piece, at };
    else if (wanted === '?' || (wanted?.startsWith('\\') ? wanted.slice(1) : wanted) === characters[at]) at++;
    else if (lastStar) [piece, at] = [lastStar.piece, ++lastStar.at];
    else return false;
  }
  return pieces.slice(piece).every((rest) => rest === '*');
}
