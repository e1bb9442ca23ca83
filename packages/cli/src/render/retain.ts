import type { Retention } from '@kascade/operations';
import { copies, formatCopy } from '../wording.ts';
import type { ActionWords } from './attempts.ts';
import { adoptCommand } from './hints.ts';
import { line, objectTable, shortName } from './layout.ts';

export const retainWords: ActionWords<Retention> = {
  verb: 'retain',
  done: 'Retained',
  count: copies,
  nothing: 'No copy is held, scheduled or stray.',
  table: (shown) => objectTable(shown, ['COPY TO KEEP'], ({ copy }) => [line(formatCopy(copy))]),
  question: (shown) => `Retain ${copies(shown)}? A retained copy is no longer updated or pruned.`,
};

export function renderRetention({ object, copy, set = 'SET', releasePending, suspended }: Retention): string {
  const when = suspended ? 'once the set is resumed' : 'next';
  return [
    `Retained ${line(formatCopy(copy))}, the copy of ${shortName(object)}. It is no longer updated or pruned.`,
    ...(releasePending ? [`The agent releases the source ${when}.`] : []),
    `To link it to a source again: ${adoptCommand(set, { object })}`,
  ].join('\n');
}
