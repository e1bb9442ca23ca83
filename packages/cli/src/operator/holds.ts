import { type Hold, objectKey, type Place } from '@kascade/api';
import type { View } from '@kascade/inventory';
import { assess } from '@kascade/rules';
import { colour } from '../output.ts';
import { type About, about, line, objectTable } from './layout.ts';

export interface Held extends About, Pick<Hold, 'id' | 'step' | 'reason' | 'propagation'> {
  set?: string;
  /** The object that carries the hold: the copy, or for an adoption what stands in its place. */
  target: Place & { uid: string };
  /** Approved, and yet to be carried out. */
  approved: boolean;
}

export function holdOf({ facts, configuration, set }: View): Held | undefined {
  const target = facts.copy ?? facts.occupant;
  if (!target?.hold || assess(facts, configuration).standing !== 'held') return undefined;
  const { id, step, reason, propagation, claimant } = target.hold;
  // Two sources can have the same object in their way.
  if (claimant && objectKey(claimant.object) !== objectKey(facts.object)) return undefined;
  const where = { ...target.place, uid: target.uid };
  return {
    ...about(facts),
    set: set?.name,
    id,
    step,
    reason,
    propagation,
    target: where,
    approved: target.approved === id,
  };
}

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
