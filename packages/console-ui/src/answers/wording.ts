import type { Answer } from '@kascade/operations';

interface Wording {
  verb: string;
  past: string;
  /** What it is said to: "Approve 3 holds". */
  noun: [one: string, many: string];
  meaning: string;
}

/** In the order in which they are offered: what keeps, then what lets go. */
export const wording: Record<Answer, Wording> = {
  restore: {
    verb: 'Restore',
    past: 'Restored',
    noun: ['source', 'sources'],
    meaning: 'Each source is made again under your credentials, and gets the same copy back.',
  },
  retain: {
    verb: 'Retain',
    past: 'Retained',
    noun: ['copy', 'copies'],
    meaning: 'Each copy stays for good, and is no longer updated. Nothing is deleted.',
  },
  approve: {
    verb: 'Approve',
    past: 'Approved',
    noun: ['hold', 'holds'],
    meaning: 'The agent carries out each held step.',
  },
  purge: {
    verb: 'Purge',
    past: 'Purged',
    noun: ['copy', 'copies'],
    meaning: 'Each grace period ends now, and the copy can no longer be restored.',
  },
};
