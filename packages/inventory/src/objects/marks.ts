import { createHash } from 'node:crypto';
import {
  formatPlace,
  type Hold,
  type KindRef,
  kindKey,
  linkKeys,
  type Marks,
  markKeys,
  type ObjectRef,
  type Place,
} from '@kascade/api';
import type { Metadata } from '@kascade/kube';
import type { z } from 'zod';

/** Labels and annotations to set. Undefined means that the key must be absent. */
export interface MarkEntries {
  labels: Record<string, string | undefined>;
  annotations: Record<string, string | undefined>;
}

/** The field manager for writes that touch only marks, finalizers or status. */
export const MARKS_MANAGER = 'kascade-marks';

const sha1 = (text: string) => createHash('sha1').update(text).digest('hex');

/** Names the copy itself, so that a clone of it, or a child that inherits its metadata, is not taken for it. */
export const selfOf = (kind: KindRef, place: Place): string => `${kindKey(kind)}/${formatPlace(place)}`;

export const linkEntries = (agent: string, object: ObjectRef, place: Place): MarkEntries => ({
  labels: {
    [linkKeys.agentLabel]: agent,
    [linkKeys.workspaceLabel]: object.workspace || undefined,
    [linkKeys.namespaceHashLabel]: object.namespace ? sha1(object.namespace) : undefined,
    [linkKeys.nameHashLabel]: sha1(object.name),
  },
  annotations: {
    [linkKeys.namespace]: object.namespace || undefined,
    [linkKeys.name]: object.name,
    [markKeys.self]: selfOf(place.as ?? object, place),
    [markKeys.sourceKind]: place.as && kindKey(object),
  },
});

export const markEntries = ({
  set,
  state,
  related,
  policy,
  uses,
  keptFor,
  leftOwners,
  schedule,
}: Marks): MarkEntries => ({
  labels: {
    [markKeys.setLabel]: set,
    [markKeys.stateLabel]: state,
    [markKeys.relatedLabel]: related ? 'true' : undefined,
  },
  annotations: {
    [markKeys.policy]: JSON.stringify(policy),
    [markKeys.uses]: uses && JSON.stringify(uses),
    [markKeys.keptFor]: keptFor?.join(),
    [markKeys.leftOwners]: leftOwners && state === 'retained' ? 'true' : undefined,
    [markKeys.schedule]: schedule && JSON.stringify(schedule),
    ...(state !== 'retained' && { [markKeys.retainedFrom]: undefined }),
  },
});

/** A new hold, or the end of one. Either way an earlier approval is used up. */
export const holdEntries = (hold?: Hold): MarkEntries => ({
  labels: { [markKeys.heldLabel]: hold && 'true' },
  annotations: {
    [markKeys.hold]: hold && JSON.stringify({ ...hold, since: new Date().toISOString() }),
    [markKeys.approved]: undefined,
  },
});

export const joinEntries = (...all: (Partial<MarkEntries> | undefined)[]): MarkEntries => ({
  labels: Object.assign({}, ...all.map((entries) => entries?.labels)),
  annotations: Object.assign({}, ...all.map((entries) => entries?.annotations)),
});

/** The `metadata` of a merge patch that writes these entries. */
export function asPatch({ labels, annotations }: MarkEntries) {
  const nulled = (entries: MarkEntries['labels']) =>
    Object.fromEntries(Object.entries(entries).map(([key, value]) => [key, value ?? null]));
  return { labels: nulled(labels), annotations: nulled(annotations) };
}

export const carries = (metadata: Metadata, entries: MarkEntries): boolean =>
  (['labels', 'annotations'] as const).every((field) =>
    Object.entries(entries[field]).every(([key, value]) => metadata[field]?.[key] === value),
  );

/** A mark that holds JSON. Undefined if it is absent or damaged. */
export function readMark<Value>(schema: z.ZodType<Value>, text: string | undefined): Value | undefined {
  try {
    return text === undefined ? undefined : schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
