import { Hold, objectKey, Place } from '@kascade/api';
import type { View } from '@kascade/inventory';
import { assess } from '@kascade/rules';
import { z } from 'zod';
import { About, about } from '../names/about.ts';

export const Held = About.extend({
  set: z.string().optional(),
  ...Hold.pick({ id: true, step: true, reason: true, propagation: true, since: true }).shape,
  /** The object that carries the hold: the copy, or for an adoption what stands in its place. */
  target: Place.extend({ uid: z.string() }),
  /** Approved, and yet to be carried out. */
  approved: z.boolean(),
});
export type Held = z.infer<typeof Held>;

export function holdOf({ facts, configuration, set }: View): Held | undefined {
  const target = facts.copy ?? facts.occupant;
  if (!target?.hold || assess(facts, configuration).status !== 'held') return undefined;
  const { id, step, reason, propagation, claimant, since } = target.hold;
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
    // An older hold has no time of its own.
    since: since ?? facts.source?.deletedAt,
    target: where,
    approved: target.approved === id,
  };
}
