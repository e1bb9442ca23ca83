import { type Copy, groupOf, type KindRef, kindKey } from '@kascade/api';
import type { ResourceType } from '@kascade/kube';
import { DEFINITION, NAMESPACE } from '@kascade/rules';
import { z } from 'zod';
import { Dependent, type Owned } from './dependents.ts';

/** The copy of a Namespace or a CRD. */
export interface Container {
  kind: KindRef;
  name: string;
  uid: string;
}

export interface Content extends Owned {
  /** Set for a copy that no approval of its container reaches. */
  protection?: 'held' | 'scheduled' | 'retained';
}

/** With `owned` it has an owner, which may replace it at any time. */
export const ContentFate = Dependent.and(z.object({ owned: z.boolean() }));
export type ContentFate = z.infer<typeof ContentFate>;

/** Gives the UIDs of those of the containers that hold an object of a type, in a namespace. */
export function holdersAmong(containers: Container[]): (type: ResourceType, namespace: string) => string[] {
  const uids = new Map(containers.map(({ kind, name, uid }) => [`${kindKey(kind)} ${name}`, uid]));
  return ({ plural, apiVersion }, namespace) =>
    [`${NAMESPACE} ${namespace}`, `${DEFINITION} ${plural}.${groupOf(apiVersion)}`].flatMap((it) => uids.get(it) ?? []);
}

/** A stray has none: approving its container is a request to prune it. */
export function protectionOf(copy: Copy | undefined): Content['protection'] {
  const state = copy?.marks.state;
  return copy?.hold ? 'held' : state === 'stray' ? undefined : state;
}

/** What stands by itself comes before what belongs to another. */
const labelOf = ({ owners, kind, namespace, name }: Owned) =>
  `${Number(owners.length > 0)} ${kind} ${namespace} ${name}`;

/** The UIDs of the contents that go. Guarantee 8: a protected copy does only if it is among the `deleted`. */
export const goingAmong = (contents: Iterable<Content>, deleted: ReadonlySet<string>): string[] =>
  [...contents].flatMap(({ protection, uid }) => (!protection || deleted.has(uid) ? uid : []));

const nameOf = (it: Owned | Dependent) => `${kindKey(it)} ${it.namespace} ${it.name}`;

const without = (names: Set<string>, tree: Dependent[]): Dependent[] =>
  tree.flatMap((it) => (names.has(nameOf(it)) ? [] : { ...it, dependents: without(names, it.dependents) }));

/**
 * What hangs on a copy: its dependents, and all that it holds, each with its own dependents. Nothing that it holds
 * is listed twice. `going` has the UIDs of all that is deleted other than by the garbage collector.
 */
export function branchesOf(
  uid: string,
  contents: Iterable<Content>,
  going: ReadonlySet<string>,
  below: (uid: string) => Dependent[],
): { dependents: Dependent[]; contents: ContentFate[] } {
  const held = [...contents].sort((a, b) => (labelOf(a) < labelOf(b) ? -1 : 1));
  const names = new Set(held.map(nameOf));
  const fateOf = (content: Content): ContentFate => {
    const { apiVersion, kind, namespace, name, finalizers, owners, protection } = content;
    const goes = going.has(content.uid);
    const because = goes ? undefined : `it is ${protection}, and what holds it stays as long as it does`;
    const dependents = goes ? without(names, below(content.uid)) : [];
    return { apiVersion, kind, namespace, name, goes, because, finalizers, dependents, owned: owners.length > 0 };
  };
  return { dependents: without(names, below(uid)), contents: held.map(fateOf) };
}
