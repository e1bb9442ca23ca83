import { formatObject, markKeys, ObjectRef, objectKey, Schedule } from '@kascade/api';
import { readMark, type Snapshot, type View } from '@kascade/inventory';
import { assess } from '@kascade/rules';
import type { z } from 'zod';
import type { Connection } from '../connection.ts';
import { about } from '../names/about.ts';
import { type Target, viewsIn } from '../target.ts';
import { type Attempted, eachShown } from './each-shown.ts';
import { markCopy, ShownCopy } from './mark-copy.ts';

export const Purge = ShownCopy.extend({
  ...Schedule.pick({ at: true, since: true, propagation: true }).shape,
  /** Set if it was not asked for: the primary that it goes with. */
  goesWith: ObjectRef.optional(),
});
export type Purge = z.infer<typeof Purge>;

function purgeOf({ facts, set }: View, goesWith?: ObjectRef): Purge[] {
  const { copy } = facts;
  if (!copy?.marks.schedule || copy.deletedAt) return [];
  const { at, since, propagation } = copy.marks.schedule;
  return [{ ...about(facts), set: set?.name, copy: copy.place, copyUid: copy.uid, at, since, propagation, goesWith }];
}

/** The scheduled copies of the target, and those of their related objects that no other primary uses. */
export function previewPurge(snapshot: Snapshot, target: Target): Purge[] {
  const asked = viewsIn(snapshot, target).flatMap((view) => {
    const purge = purgeOf(view);
    if (purge.length > 0 || 'set' in target) return purge;
    const { status } = assess(view.facts, view.configuration);
    throw new Error(`${formatObject(view.facts.object)} is not scheduled: it is ${status}`);
  });
  const afterwards = snapshot.suppose(asked.map(({ object }) => ({ object, copy: null })));
  const related = asked.flatMap(({ object: primary }) =>
    snapshot.relatedTo(primary).flatMap(({ object }) => {
      const view = afterwards.view(object);
      return view && !view.facts.users ? purgeOf(view, primary) : [];
    }),
  );
  return [...asked, ...new Map(related.map((it) => [objectKey(it.object), it])).values()];
}

async function endWait(connection: Connection, shown: Purge): Promise<Purge> {
  await markCopy(connection, shown, ({ labels = {}, annotations = {} }) => {
    const schedule = readMark(Schedule, annotations[markKeys.schedule]);
    if (labels[markKeys.stateLabel] !== 'scheduled' || schedule?.since !== shown.since)
      throw new Error('its copy has been taken back, or scheduled anew, since it was shown');
    // A time by the agent's own clock, which this machine's may be ahead of.
    return { annotations: { [markKeys.schedule]: JSON.stringify({ ...schedule, at: schedule.since }) } };
  });
  return shown;
}

/** Ends each grace period. The agent then deletes the copy, if Delete, the order and the budget allow. */
export const purge = (connection: Connection, shown: Purge[]): Promise<Attempted<Purge>[]> =>
  eachShown(connection, 'purging', shown, (item) => endWait(connection, item));
