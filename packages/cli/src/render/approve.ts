import type { Held } from '@kascade/operations';
import { copies, counted } from '../wording.ts';
import type { ActionWords } from './attempts.ts';
import { holdTable } from './holds.ts';

export const approveWords: ActionWords<Held> = {
  verb: 'approve',
  done: 'Approved',
  count: (holds) => counted(holds.length, 'hold'),
  nothing: 'Nothing is held.',
  table: holdTable,
  question(holds) {
    const deleting = holds.filter(({ propagation }) => propagation);
    const stake = deleting.length > 0 ? ` This deletes ${copies(deleting)}.` : '';
    return `Approve ${counted(holds.length, 'hold')}?${stake}`;
  },
};
