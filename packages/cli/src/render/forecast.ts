import { effects, type Forecast } from '@kascade/operations';
import { colour } from '../output.ts';
import { line, objectTable } from './layout.ts';

function paintEffect({ effect, deletes, propagation }: Forecast): string {
  if (deletes)
    return colour.red(['delete', 'recreate', 'schedule'].includes(effect) ? `${effect} (${propagation})` : effect);
  return ['hold', 'stray', 'conflict', 'retain', 'replace'].includes(effect) ? colour.yellow(effect) : effect;
}

export const forecastTable = (forecasts: Forecast[]): string =>
  objectTable(forecasts, ['EFFECT', 'WHY'], (row) => [
    paintEffect(row),
    line(row.goesAt && !row.reason.includes(row.goesAt) ? `${row.reason}; it goes at ${row.goesAt}` : row.reason),
  ]);

/** `2 delete, 1 hold`. */
export const tally = (forecasts: Forecast[]): string =>
  effects
    .map((effect) => [forecasts.filter((it) => it.effect === effect).length, effect] as const)
    .flatMap(([n, effect]) => (n > 0 ? `${n} ${effect === 'none' ? 'left alone' : effect}` : []))
    .join(', ');
