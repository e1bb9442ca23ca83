import { formatObject, markKeys } from '@kascade/api';
import type { Snapshot, View } from '@kascade/inventory';
import type { Metadata } from '@kascade/kube';
import { assess } from '@kascade/rules';
import { z } from 'zod';
import type { Connection } from '../connection.ts';
import { about } from '../names/about.ts';
import { type Target, viewsIn } from '../target.ts';
import { type Attempted, eachShown } from './each-shown.ts';
import { markCopy, ShownCopy, stateEntries } from './mark-copy.ts';

export const Retention = ShownCopy.extend({
  sourceUid: z.string().optional(),
  /** The copy has a hold or a state, which it loses if it goes back into service. */
  marked: z.boolean(),
  /** The source still carries the agent's finalizer. */
  releasePending: z.boolean(),
  suspended: z.boolean(),
});
export type Retention = z.infer<typeof Retention>;

function retentionOf(view: View): Retention {
  const { facts, set } = view;
  const { object, copy, source } = facts;
  if (!copy) throw new Error(`${formatObject(object)} has no copy to retain`);
  return {
    ...about(facts),
    set: set?.name,
    copy: copy.place,
    copyUid: copy.uid,
    sourceUid: source?.uid,
    marked: copy.hold !== undefined || copy.marks.state !== undefined,
    releasePending: source?.protected === true,
    suspended: set?.spec.suspend === true,
  };
}

function isAtRisk({ facts, configuration }: View): boolean {
  if (!facts.copy || facts.copy.deletedAt) return false;
  return facts.copy.marks.state === 'scheduled' || ['held', 'stray'].includes(assess(facts, configuration).status);
}

/** The copies that would be retained: those that are named, or those of a set that are at risk. */
export const previewRetain = (snapshot: Snapshot, target: Target): Retention[] =>
  viewsIn(snapshot, target)
    .filter((view) => 'objects' in target || isAtRisk(view))
    .map(retentionOf);

const isInService = ({ labels = {} }: Metadata) => !labels[markKeys.heldLabel] && !labels[markKeys.stateLabel];

async function retainCopy(connection: Connection, shown: Retention): Promise<Retention> {
  await markCopy(connection, shown, (metadata) => {
    if (shown.marked && isInService(metadata))
      throw new Error('its copy has gone back into service since it was shown');
    return stateEntries('retained', shown.sourceUid);
  });
  return shown;
}

/** Marks each copy as retained and ends its hold. The agent then releases the source. */
export const retain = (connection: Connection, shown: Retention[]): Promise<Attempted<Retention>[]> =>
  eachShown(connection, 'retaining', shown, (retention) => retainCopy(connection, retention));
