import { KindRef, kindKey, Place, type Propagation } from '@kascade/api';
import { z } from 'zod';
import { Multimap } from './multimap.ts';

export interface Owned extends KindRef, Place {
  uid: string;
  owners: { kind: string; name: string; uid: string; blockOwnerDeletion?: boolean }[];
  finalizers: string[];
  /** Set if it is one of the agent's copies. A protected one is held, scheduled, stray or retained. */
  copy?: 'live' | 'protected';
}

export interface Dependent extends KindRef, Place {
  goes: boolean;
  /** Why it stays, if that is not because its owner does. */
  because?: string;
  finalizers: string[];
  dependents: Dependent[];
}
export const Dependent: z.ZodType<Dependent> = z.object({
  ...KindRef.shape,
  ...Place.omit({ as: true }).shape,
  goes: z.boolean(),
  because: z.string().optional(),
  finalizers: z.array(z.string()),
  get dependents() {
    return z.array(Dependent);
  },
});

/** Given no policy, Kubernetes orphans the dependents of these kinds, and deletes those of any other. */
const ORPHANING_KINDS = ['Job.batch', 'ReplicationController'];

/** What the server makes of a DELETE. Under `auto` a finalizer on the object comes before its kind's default. */
export function effectivePropagation(
  propagation: Propagation,
  kind: KindRef,
  finalizers: string[] = [],
): Exclude<Propagation, 'auto'> {
  if (propagation !== 'auto') return propagation;
  if (finalizers.includes('orphan')) return 'orphan';
  if (finalizers.includes('foregroundDeletion')) return 'foreground';
  return ORPHANING_KINDS.includes(kindKey(kind)) ? 'orphan' : 'background';
}

/** Objects by the UID of each of their owners. */
export function byOwner(owned: Owned[]): Multimap<Owned> {
  const index = new Multimap<Owned>();
  const label = ({ kind, namespace, name }: Owned) => `${kind} ${namespace} ${name}`;
  for (const object of owned.toSorted((a, b) => (label(a) < label(b) ? -1 : 1))) {
    for (const { uid } of object.owners) index.add(uid, object);
  }
  return index;
}

/**
 * Gives the tree below an object, when the objects with the UIDs in `deleted` take their dependents along. As with the
 * garbage collector, a dependent goes only when all its owners do so.
 */
export function cascadeOf(deleted: string[], index: Multimap<Owned>): (root: string) => Dependent[] {
  const roots = new Set(deleted);
  const going = new Set<string>();
  const cascading = new Set(deleted);
  // Guarantee 8: such a copy loses its ownerReference before the DELETE.
  const isDisowned = (owner: string, { copy }: Owned) => copy === 'protected' || (copy && roots.has(owner));
  // A Set visits what is added during the walk.
  for (const owner of cascading) {
    for (const object of index.get(owner)) {
      const { uid, owners, finalizers } = object;
      if (!owners.every((it) => cascading.has(it.uid) && !isDisowned(it.uid, object))) continue;
      going.add(uid);
      if (!finalizers.includes('orphan')) cascading.add(uid);
    }
  }

  const whyStays = (owner: string, object: Owned) => {
    const { uid, owners } = object;
    if (going.has(uid)) return undefined;
    if (!cascading.has(owner)) return going.has(owner) ? 'its owner has the finalizer orphan' : undefined;
    if (isDisowned(owner, object)) return 'it is a copy itself, and goes only by its own policy';
    const others = owners.filter((it) => !cascading.has(it.uid)).map(({ kind, name }) => `${kind} ${name}`);
    return `it is also owned by ${others.join(', ')}`;
  };
  const below = (owner: string, drawn: Set<string>): Dependent[] =>
    [...index.get(owner)]
      .filter(({ uid }) => !drawn.has(uid) && drawn.add(uid))
      .map((object) => {
        const { apiVersion, kind, namespace, name, uid, finalizers } = object;
        const fate = { goes: going.has(uid), because: whyStays(owner, object) };
        return { apiVersion, kind, namespace, name, ...fate, finalizers, dependents: below(uid, drawn) };
      });
  return (root) => below(root, new Set([root]));
}

/** The objects that a foreground deletion waits for, at any depth. */
export function blockersOf(root: string, index: Multimap<Owned>): Owned[] {
  const blockers = new Map<string, Owned>();
  const waiting = new Set([root]);
  for (const owner of waiting) {
    for (const object of index.get(owner)) {
      if (object.uid === root || !object.owners.some((it) => it.uid === owner && it.blockOwnerDeletion)) continue;
      blockers.set(object.uid, object);
      waiting.add(object.uid);
    }
  }
  return [...blockers.values()];
}
