import type { ObjectRef, Propagation } from '@kascade/api';
import type { Snapshot } from '@kascade/inventory';
import { decide } from '@kascade/rules';
import type { Connection } from '../connection.ts';
import { type Fate, fatesOf } from '../forecast/fates.ts';
import type { LiveSnapshot } from '../live-snapshot.ts';
import { type About, about } from '../names/about.ts';
import type { Held } from '../reports/holds.ts';
import type { Answer } from '../reports/inbox.ts';
import type { Noted } from '../reports/status.ts';
import type { Target } from '../target.ts';
import { approve, previewApprove } from './approve.ts';
import type { Attempted } from './each-shown.ts';
import { type Purge, previewPurge, purge } from './purge.ts';
import { previewRestore, type Restoration } from './restore/preview.ts';
import { restore } from './restore/restore.ts';
import { previewRetain, type Retention, retain } from './retain.ts';
import { surprisesIn } from './surprises.ts';

/** What an answer would do, and the means to do just that. */
export interface AnswerProposal {
  /** `fate` is there if the answer leads to the copy's deletion. */
  items: (Noted & { fate?: Fate; afterGracePeriod?: boolean })[];
  /** The objects that the answer does not fit. */
  leftAlone: Noted[];
  warnings: string[];
  /** Leaves alone whatever has changed since, or would by now take more along. */
  give(): Promise<{ done: number; leftAlone: Noted[] }>;
}

interface Action<Item extends About> {
  preview(snapshot: Snapshot, target: Target): Item[];
  act(connection: Connection, shown: Item[]): Promise<Attempted<Item>[]>;
  /** With `propagation` if it deletes the copy. */
  describe(item: Item, snapshot: Snapshot): { reason: string; propagation?: Propagation; afterGracePeriod?: boolean };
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
  const lookAt = async (all: Item[]) => {
    const described = all.map((item) => ({ ...about(item), ...action.describe(item, snapshot) }));
    const { fates, warnings } = await fatesOf(connection, snapshot, described);
    return { items: described.map((item, index) => ({ ...item, fate: fates[index] })), warnings };
  };
  const { items, warnings } = await lookAt(shown);
  const { listing, problems } = live.coverage();
  const [gap] = [...problems, ...listing.map((kind) => `${kind} is still being listed`)];
  if (gap && items.some(({ fate }) => fate)) warnings.push(`More may go, since not all objects can be seen: ${gap}`);

  return {
    items,
    leftAlone,
    warnings,
    async give() {
      const surprises = surprisesIn((await lookAt(shown)).items, items);
      const results = [
        ...shown.flatMap((item, index) => (surprises[index] ? { ...item, problem: surprises[index] } : [])),
        ...(await action.act(
          connection,
          shown.filter((_, index) => !surprises[index]),
        )),
      ];
      const failed = results.flatMap((it) => (it.problem ? { ...about(it), reason: it.problem } : []));
      return { done: results.length - failed.length, leftAlone: failed };
    },
  };
}

/** Whether policy would answer an approval by scheduling the copy. */
function startsGracePeriod({ object, id }: Held, snapshot: Snapshot): boolean {
  const view = snapshot.view(object);
  if (!view) return false;
  const { facts, configuration } = view;
  const copy = facts.copy && { ...facts.copy, approved: id };
  return decide({ ...facts, copy }, configuration).step.action === 'schedule';
}

const sentences = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join('. ');

const approving: Action<Held> = {
  preview: previewApprove,
  act: approve,
  describe: (held, snapshot) => ({
    reason: sentences(
      `the ${held.step} is held by ${held.reason}`,
      held.propagation && `Propagation: ${held.propagation}`,
    ),
    propagation: held.propagation,
    afterGracePeriod: startsGracePeriod(held, snapshot),
  }),
};

const retaining: Action<Retention> = {
  preview: previewRetain,
  act: retain,
  describe: ({ releasePending }) => ({
    reason: `the copy stays${releasePending ? ', and its source is released' : ''}`,
  }),
};

const restoring: Action<Restoration> = {
  preview: previewRestore,
  act: restore,
  describe: ({ neededBy, sourceUid, rejoins }) => ({
    reason: sentences(
      rejoins ? 'its copy follows the new source' : 'no set wants the new source, so its copy will be retained',
      neededBy && `It comes back for ${neededBy.kind} ${neededBy.name}`,
      sourceUid && 'Its terminating source is let go first',
    ),
  }),
};

const purging: Action<Purge> = {
  preview: previewPurge,
  act: purge,
  describe: ({ goesWith, propagation }) => ({
    reason: sentences(goesWith && `It goes with ${goesWith.kind} ${goesWith.name}`, `Propagation: ${propagation}`),
    propagation,
  }),
};

export function proposeAnswer(live: LiveSnapshot, answer: Answer, objects: ObjectRef[]): Promise<AnswerProposal> {
  switch (answer) {
    case 'restore':
      return propose(live, objects, restoring);
    case 'retain':
      return propose(live, objects, retaining);
    case 'approve':
      return propose(live, objects, approving);
    case 'purge':
      return propose(live, objects, purging);
  }
}
