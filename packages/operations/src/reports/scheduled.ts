import { Schedule } from '@kascade/api';
import type { View } from '@kascade/inventory';
import type { z } from 'zod';
import { About, about } from '../names/about.ts';

/** A copy in its grace period. */
export const Scheduled = About.extend(Schedule.pick({ at: true, since: true, cause: true, propagation: true }).shape);
export type Scheduled = z.infer<typeof Scheduled>;

/** Soonest first. */
export const scheduledOf = (views: View[]): Scheduled[] =>
  views
    .flatMap(({ facts }) => {
      if (!facts.copy?.marks.schedule) return [];
      const { at, since, cause, propagation } = facts.copy.marks.schedule;
      return { ...about(facts), at, since, cause, propagation };
    })
    .sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
