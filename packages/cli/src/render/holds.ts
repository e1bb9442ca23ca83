import type { Held } from '@kascade/operations';
import { colour } from '../output.ts';
import { age, line, objectTable } from './layout.ts';

export const holdTable = (holds: Held[], limit?: number): string =>
  objectTable(
    holds,
    ['STEP', 'PROPAGATION', 'AGE', 'WHY'],
    ({ step, propagation, since, reason, approved }) => [
      colour.yellow(step),
      propagation ?? '-',
      since ? age(since) : '-',
      `${line(reason)}${approved ? '; approved, and waits for the agent' : ''}`,
    ],
    limit,
  );
