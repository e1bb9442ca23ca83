import { formatObject, markKeys, Place } from '@kascade/api';
import type { Snapshot } from '@kascade/inventory';
import { asPatch, holdEntries, joinEntries, type View } from '@kascade/inventory';
import type { Metadata } from '@kascade/kube';
import { z } from 'zod';
import type { Connection } from '../connection.ts';
import { About, about } from '../names/about.ts';
import { type Target, viewsIn } from '../target.ts';
import { amend } from './amend.ts';
import { type Attempted, eachShown } from './each-shown.ts';

export const Retention = About.extend({
  set: z.string().optional(),
  copy: Place,
  copyUid: z.string(),
  sourceUid: z.string().optional(),
  /** The copy is held, or marked as having no source that wants it. */
  atRisk: z.boolean(),
  /** The source still carries the agent's finalizer. */
  releasePending: z.boolean(),
  suspended: z.boolean(),
});
export type Retention = z.infer<typeof Retention>;

function retentionOf({ facts, set }: View): Retention {
  const { object, copy, source } = facts;
  if (!copy) throw new Error(`${formatObject(object)} has no copy to retain`);
  return {
    ...about(facts),
    set: set?.name,
    copy: copy.place,
    copyUid: copy.uid,
    sourceUid: source?.uid,
    atRisk: isAtRisk(facts),
    releasePending: source?.protected === true,
    suspended: set?.spec.suspend === true,
  };
}

function isAtRisk({ copy }: View['facts']): boolean {
  if (!copy || copy.deletedAt || copy.marks.state === 'retained') return false;
  return copy.hold !== undefined || copy.marks.state !== undefined;
}

/** The copies that would be retained: those that are named, or those of a set that are at risk. */
export const previewRetain = (snapshot: Snapshot, target: Target): Retention[] =>
  viewsIn(snapshot, target)
    .filter(({ facts }) => 'objects' in target || isAtRisk(facts))
    .map(retentionOf);

const isInService = ({ labels = {} }: Metadata) => !labels[markKeys.heldLabel] && !labels[markKeys.stateLabel];

async function retainCopy({ service }: Connection, shown: Retention): Promise<Retention> {
  const { object, copy, copyUid, sourceUid, atRisk } = shown;
  const entries = joinEntries(holdEntries(), {
    labels: { [markKeys.stateLabel]: 'retained' },
    // Keeps Adopt=always from taking the copy straight back for the same source.
    annotations: sourceUid ? { [markKeys.retainedFrom]: sourceUid } : {},
  });
  const retained = await amend(service, { ...object, ...copy }, ({ metadata }) => {
    if (metadata.uid !== copyUid || metadata.deletionTimestamp) return undefined;
    if (atRisk && isInService(metadata))
      throw new Error(`the copy of ${formatObject(object)} has gone back into service since it was shown`);
    return asPatch(entries);
  });
  if (!retained) throw new Error(`too late: the copy of ${formatObject(object)} has been deleted, or is terminating`);
  return shown;
}

/** Marks each copy as retained and ends its hold. The agent then releases the source. */
export const retain = (connection: Connection, shown: Retention[]): Promise<Attempted<Retention>[]> =>
  eachShown(connection, 'retaining', shown, (retention) => retainCopy(connection, retention));
