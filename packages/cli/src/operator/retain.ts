import { formatObject, formatPlace, markKeys, type Place } from '@kascade/api';
import { asPatch, connectSides, holdEntries, joinEntries } from '@kascade/inventory';
import type { ObjectFlags } from '../object-flags.ts';
import { resolveObject } from '../object-name.ts';
import { amend } from './amend.ts';
import { type About, about, line, shortName } from './layout.ts';
import { type OperatorFlags, surveyObject } from './survey.ts';

interface Retention extends About {
  set?: string;
  copy: Place;
  /** The source still carries the agent's finalizer. */
  releasePending: boolean;
  suspended: boolean;
}

/** Marks a copy as retained and ends its hold. The agent then releases the source. */
export async function retain(name: string, flags: OperatorFlags & ObjectFlags): Promise<Retention> {
  const sides = connectSides(flags);
  const object = await resolveObject(name, flags, sides);
  const { facts, set } = await surveyObject(flags, sides, object, (view) => view);
  const { copy, source } = facts;
  if (!copy) throw new Error(`${formatObject(object)} has no copy to retain`);

  const entries = joinEntries(holdEntries(), {
    labels: { [markKeys.stateLabel]: 'retained' },
    // Keeps Adopt=always from taking the copy straight back for the same source.
    annotations: source ? { [markKeys.retainedFrom]: source.uid } : {},
  });
  const retained = await amend(sides.service, { ...facts.object, ...copy.place }, ({ metadata }) =>
    metadata.uid === copy.uid && !metadata.deletionTimestamp ? asPatch(entries) : undefined,
  );
  if (!retained) throw new Error(`too late: the copy of ${formatObject(object)} has been deleted, or is terminating`);
  return {
    ...about(facts),
    set: set?.name,
    copy: copy.place,
    releasePending: source?.protected === true,
    suspended: set?.spec.suspend === true,
  };
}

export function renderRetention({ object, copy, set = 'SET', releasePending, suspended }: Retention): string {
  const when = suspended ? 'once the set is resumed' : 'next';
  return [
    `Retained ${line(formatPlace(copy))}, the copy of ${shortName(object)}. It is no longer updated or pruned.`,
    ...(releasePending ? [`The agent releases the source ${when}.`] : []),
    `To link it to a source again: kascade sync ${line(set)} --adopt --kind ${object.kind} --name ${line(object.name)}${object.namespace && ` -n ${line(object.namespace)}`}`,
  ].join('\n');
}
