import type { ObjectRef, Propagation } from '@kascade/api';
import type { Snapshot } from '@kascade/inventory';
import type { Connection } from '../connection.ts';
import { type Fate, fatesOf } from '../forecast/fates.ts';
import type { LiveSnapshot } from '../live-snapshot.ts';
import { type About, about } from '../names/about.ts';
import type { Answer } from '../reports/inbox.ts';
import type { Noted } from '../reports/status.ts';
import type { Target } from '../target.ts';
import { approve, previewApprove } from './approve.ts';
import type { Attempted } from './each-shown.ts';
import { previewRetain, retain } from './retain.ts';

/** What an answer would do, and the means to do just that. */
export interface AnswerProposal {
  /** `fate` is there if the answer leads to the copy's deletion. */
  items: (Noted & { fate?: Fate })[];
  /** The objects that the answer does not fit. */
  leftAlone: Noted[];
  warnings: string[];
  /** Leaves alone whatever has changed since. */
  give(): Promise<{ done: number; leftAlone: Noted[] }>;
}

interface Action<Item extends About> {
  preview(snapshot: Snapshot, target: Target): Item[];
  act(connection: Connection, shown: Item[]): Promise<Attempted<Item>[]>;
  /** With `propagation` if it deletes the copy. */
  describe(item: Item): { reason: string; propagation?: Propagation };
}

async function propose<Item extends About>(
  live: LiveSnapshot,
  objects: ObjectRef[],
  action: Action<Item>,
): Promise<AnswerProposal> {
  const { connection, snapshot } = live;
  const fitting: ObjectRef[] = [];
  const leftAlone: Noted[] = [];
  for (const object of objects) {
    try {
      action.preview(snapshot, { objects: [object] });
      fitting.push(object);
    } catch (error) {
      leftAlone.push({ object, reason: (error as Error).message });
    }
  }
  // Together, since a preview can add objects that several of them need.
  const shown = action.preview(snapshot, { objects: fitting });
  const described = shown.map((item) => ({ ...about(item), ...action.describe(item) }));
  const { fates, warnings } = await fatesOf(connection, snapshot, described);
  return {
    items: described.map((item, index) => ({ ...item, fate: fates[index] })),
    leftAlone,
    warnings,
    async give() {
      const results = await action.act(connection, shown);
      const failed = results.flatMap((it) => (it.problem ? { ...about(it), reason: it.problem } : []));
      return { done: results.length - failed.length, leftAlone: failed };
    },
  };
}

export function proposeAnswer(live: LiveSnapshot, answer: Answer, objects: ObjectRef[]): Promise<AnswerProposal> {
  switch (answer) {
    case 'approve':
      return propose(live, objects, {
        preview: previewApprove,
        act: approve,
        describe: ({ step, reason, propagation }) => ({
          reason: `the ${step} is held by ${reason}${propagation ? `. Propagation: ${propagation}` : ''}`,
          propagation,
        }),
      });
    case 'retain':
      return propose(live, objects, {
        preview: previewRetain,
        act: retain,
        describe: ({ releasePending }) => ({
          reason: `the copy stays${releasePending ? ', and its source is released' : ''}`,
        }),
      });
  }
}
