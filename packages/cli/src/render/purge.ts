import type { Purge } from '@kascade/operations';
import { copies } from '../wording.ts';
import type { ActionWords } from './attempts.ts';
import { objectTable, shortName, timeLeft } from './layout.ts';

export const purgeWords: ActionWords<Purge> = {
  verb: 'purge',
  done: 'Purged',
  count: copies,
  nothing: 'No copy is scheduled.',
  table: (shown) =>
    objectTable(shown, ['LEFT', 'PROPAGATION', 'NOTE'], ({ at, propagation, goesWith }) => [
      timeLeft(at),
      propagation,
      goesWith ? `goes with ${shortName(goesWith)}` : '',
    ]),
  question: (shown) => `Have ${copies(shown)} deleted now? That cannot be undone.`,
};
