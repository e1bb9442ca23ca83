import { formatObject, LabelSelector, type Marks, ObjectRef, objectKey, RuleSelector } from '@kascade/api';
import type { Snapshot, Supposition, View } from '@kascade/inventory';
import { assess, fateOf } from '@kascade/rules';
import { z } from 'zod';
import { about } from '../../names/about.ts';
import { type Target, viewsIn } from '../../target.ts';
import { ShownCopy } from '../mark-copy.ts';
import { assertRightSource } from '../wrong-source.ts';

export const Restoration = ShownCopy.extend({
  standing: z.string(),
  /** Of the old source, if that is still terminating. */
  sourceUid: z.string().optional(),
  /** Set if it was not asked for: the object that it comes back with. */
  neededBy: ObjectRef.optional(),
  /** The copy was made for a primary's sake. */
  related: z.boolean(),
  /** A set wants the new source, so that the copy follows it again. Otherwise the copy ends up retained. */
  rejoins: z.boolean(),
  /** The set that wants it, if that is not the one which its copy is linked to. */
  movesTo: z.string().optional(),
  /** What that set takes it for, if its copy was made as the other. */
  becomes: z.enum(['primary', 'related']).optional(),
  /** The labels by which it wants it. */
  selector: LabelSelector.optional(),
  /** And those that its Namespace must have. */
  namespaceSelector: LabelSelector.optional(),
  /** And what it must not match. */
  exclude: z.array(RuleSelector).optional(),
  /** Terminating sources in its namespace that have lost their copies, and that a suspended set does not release. */
  alsoReleases: z.array(z.object({ object: ObjectRef, uid: z.string() })).optional(),
});
export type Restoration = z.infer<typeof Restoration>;

function whyNotRestorable({ facts: { object, source, copy } }: View, { onKcp }: Snapshot): string | undefined {
  if (!copy) return 'it has no copy';
  if (copy.deletedAt) return 'its copy is terminating';
  if (onKcp !== (object.workspace !== '')) return 'its copy was made for another source';
  if (!source || source.deletedAt) return undefined;
  return copy.marks.state === 'retained'
    ? 'its source is there, and kascade sync --adopt links the retained copy to it'
    : 'its source is there. If no set selects it any more, select it again, or keep the copy with kascade retain';
}

/** A source that cannot be seen is most likely there, unless the agent saw it go. */
export const isLost = (view: View, snapshot: Snapshot): boolean =>
  !whyNotRestorable(view, snapshot) && (!view.facts.hidden || view.facts.copy?.marks.state !== undefined);

function askedFor(snapshot: Snapshot, target: Target): View[] {
  const views = viewsIn(snapshot, target);
  if ('set' in target) {
    assertRightSource(snapshot);
    return views.filter((view) => isLost(view, snapshot));
  }
  for (const view of views) {
    const why = whyNotRestorable(view, snapshot);
    if (why) throw new Error(`${formatObject(view.facts.object)} cannot be restored: ${why}`);
  }
  return views;
}

function neededBy(snapshot: Snapshot, object: ObjectRef): ObjectRef[] {
  const { workspace, namespace } = object;
  const related = snapshot.relatedTo(object).flatMap((it) => (it.origin === 'source' ? it.object : []));
  return namespace
    ? [...related, { apiVersion: 'v1', kind: 'Namespace', workspace, namespace: '', name: namespace }]
    : related;
}

/** That the source is back, as its copy remembers it. */
function sourceIsBack({ facts: { object, source, copy } }: View): Supposition[] {
  if (!copy) return [];
  const policy = source?.policy ?? copy.marks.policy;
  return [
    {
      object,
      source: { uid: '', resourceVersion: '', protected: true, digest: copy.digest ?? '', policy },
      copy: { ...copy, hold: undefined, marks: { ...copy.marks, state: undefined, schedule: undefined } },
    },
  ];
}

const roleOf = ({ related }: Marks) => (related ? 'related' : 'primary');

function restorationOf({ facts, configuration, set }: View, afterwards: Snapshot): Restoration[] {
  if (!facts.copy) return [];
  const later = afterwards.view(facts.object);
  const fate = later && fateOf(later.facts, later.configuration);
  const resource = fate?.wanted ? fate.resource : undefined;
  const role = roleOf(fate?.wanted ? fate.marks : facts.copy.marks);
  return [
    {
      ...about(facts),
      set: set?.name,
      standing: assess(facts, configuration).status,
      copy: facts.copy.place,
      copyUid: facts.copy.uid,
      sourceUid: facts.source?.uid,
      related: facts.copy.marks.related === true,
      rejoins: fate?.wanted === true,
      movesTo: fate?.wanted && later?.set?.name !== facts.copy.marks.set ? later?.set?.name : undefined,
      becomes: role === roleOf(facts.copy.marks) ? undefined : role,
      selector: resource?.selector,
      namespaceSelector: resource?.namespaceSelector,
      exclude: resource?.exclude,
    },
  ];
}

const spaceOf = ({ workspace, namespace }: ObjectRef) => `${workspace}/${namespace}`;

/** Such a source would keep its namespace terminating. Each is given to the first that is restored there. */
function withLeftovers(snapshot: Snapshot, restorations: Restoration[]): Restoration[] {
  if (!snapshot.catalog.sets.some(({ spec }) => spec.suspend)) return restorations;
  const leftovers = new Map<string, Restoration['alsoReleases']>();
  for (const { facts, set } of snapshot.views()) {
    const { object, source, copy, occupant, kindMissing } = facts;
    const mayHaveCopy = copy || occupant || kindMissing;
    if (!set?.spec.suspend || !object.namespace || !source?.deletedAt || !source.protected || mayHaveCopy) continue;
    const known = leftovers.get(spaceOf(object)) ?? [];
    known.push({ object, uid: source.uid });
    leftovers.set(spaceOf(object), known);
  }
  return restorations.map((it) => {
    const alsoReleases = leftovers.get(spaceOf(it.object));
    leftovers.delete(spaceOf(it.object));
    return alsoReleases ? { ...it, alsoReleases } : it;
  });
}

/** The sources that would be made again: those of the target, with their related sources and their Namespaces. */
export function previewRestore(snapshot: Snapshot, target: Target): Restoration[] {
  const chosen = new Map<string, { view: View; by?: ObjectRef }>(
    askedFor(snapshot, target).map((view) => [objectKey(view.facts.object), { view }]),
  );
  // A Map visits what is added during the walk.
  for (const {
    view: { facts },
  } of chosen.values()) {
    for (const object of neededBy(snapshot, facts.object)) {
      const view = chosen.has(objectKey(object)) ? undefined : snapshot.view(object);
      if (view && isLost(view, snapshot)) chosen.set(objectKey(object), { view, by: facts.object });
    }
  }
  const afterwards = snapshot.suppose([...chosen.values()].flatMap(({ view }) => sourceIsBack(view)));
  const restorations = [...chosen.values()].flatMap(({ view, by }) =>
    restorationOf(view, afterwards).map((it) => ({ ...it, neededBy: by })),
  );
  return withLeftovers(snapshot, restorations);
}
