import { type CopySetStatus, formatObject, type ObjectRef } from '@kascade/api';
import type { SetEntry } from '@kascade/inventory';
import type { StatusCache } from '../status-cache.ts';
import { BURST_WINDOW_MINUTES, type RecentDeletions } from './recent-deletions.ts';

export interface Headline {
  type: 'Normal' | 'Warning';
  reason: string;
  /** Follows the subjects, and says what to do. */
  advice?: string;
}

/** Something that an operator is told of when it begins, and perhaps when it ends. */
export interface Topic {
  begins: Headline;
  ends?: Headline;
  /** What it is true of now: words, by an id that stays the same while it lasts. */
  subjectsIn(set: SetEntry): [id: string, words: string][];
}

/** The budgets that are exhausted, in words. */
export const exhaustedBudgets = ({ budget, exhaustedTenants = {} }: CopySetStatus): string[] => [
  ...(budget?.exhausted ? ["the set's deletion budget"] : []),
  ...Object.keys(exhaustedTenants).map((tenant) => `the deletion budget of tenant ${tenant}`),
];

/** Where a set copies Events, one about an Event could be the cause of the next. */
const isNoEvent = ({ kind }: ObjectRef) => kind !== 'Event';

/** The leader tells of these. */
export const setTopics = (recentDeletions: RecentDeletions): Topic[] => [
  {
    begins: {
      type: 'Warning',
      reason: 'BudgetExhausted',
      advice: 'Further deletions are held. Run kascade status, then approve, retain or restore',
    },
    ends: { type: 'Normal', reason: 'BudgetRenewed' },
    subjectsIn: ({ status }) => exhaustedBudgets(status).map((budget) => [budget, budget]),
  },
  {
    begins: { type: 'Warning', reason: 'DeletionBurst', advice: 'If that is a mistake, set spec.suspend to stop it' },
    subjectsIn({ name }) {
      const { length } = recentDeletions.in(name).filter(isNoEvent);
      const words = `${length} copies were deleted or scheduled within ${BURST_WINDOW_MINUTES} minutes`;
      return length >= recentDeletions.threshold ? [['burst', words]] : [];
    },
  },
  {
    begins: { type: 'Warning', reason: 'NotReady' },
    subjectsIn: ({ status: { conditions = [] } }) =>
      conditions
        .filter(({ type, status }) => type === 'Ready' && status === 'False')
        .map(({ reason, message }) => [reason, `${reason}: ${message}`]),
  },
];

/** Each replica tells of these, for the objects that it serves. */
export const objectTopics = (statusCache: StatusCache): Topic[] => [
  {
    begins: { type: 'Warning', reason: 'CopiesHeld', advice: 'Run kascade status, then approve or retain' },
    subjectsIn: ({ name }) =>
      statusCache
        .unsettledIn(name)
        .flatMap(({ object, hold }) =>
          hold && isNoEvent(object) ? [[hold.id, `${formatObject(object)} is held for ${hold.step}`]] : [],
        ),
  },
  {
    begins: { type: 'Normal', reason: 'DeletionsScheduled', advice: 'Until then, kascade restore undoes it' },
    subjectsIn: ({ name }) =>
      statusCache
        .scheduledIn(name)
        .filter(({ object }) => isNoEvent(object))
        .map(({ object, schedule: { uid, since, at } }) => [
          `${uid} ${since}`,
          `${formatObject(object)} goes at ${at}`,
        ]),
  },
];
