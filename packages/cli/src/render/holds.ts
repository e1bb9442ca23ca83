import type { Held } from '@kascade/operations';
import { colour } from '../output.ts';
import { line, objectTable } from './layout.ts';

export const holdTable = (holds: Held[], limit?: number): string =>
  objectTable(
    holds,
    ['STEP', 'PROPAGATION', 'WHY'],
    ({ step, propagation, reason, approved }) => [
      colour.yellow(step),
      propagation ?? '-',
      `${line(reason)}${approved ? '; approved, and waits for the agent' : ''}`,
    ],
    limit,
  );
