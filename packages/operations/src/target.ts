import { kindKey, ObjectRef } from '@kascade/api';
import type { Catalog, SetEntry, Snapshot, View } from '@kascade/inventory';
import { DEFINITION, isContainer, isOrdered, NAMESPACE, primaryKindsOf, relatedKindOf } from '@kascade/rules';
import { z } from 'zod';
import type { Connection } from './connection.ts';
import { isSpellingOf } from './names/spelling.ts';
import { Narrowing, narrow } from './narrowing.ts';
import { requireSet, requireView, survey } from './survey.ts';

/** What an action is for: objects by name, or all that it applies to in a set, which may be narrowed. */
export const Target = z.union([z.strictObject({ objects: z.array(ObjectRef) }), Narrowing.extend({ set: z.string() })]);
export type Target = z.infer<typeof Target>;

export function viewsIn(snapshot: Snapshot, target: Target): View[] {
  if ('objects' in target) return target.objects.map((object) => requireView(snapshot, object));
  const { set, kind } = target;
  const kinds = [...requireSet(snapshot, set).kinds.values()];
  if (kind !== undefined && !kinds.some((it) => isSpellingOf(kind, it)))
    throw new Error(`the set ${set} has no kind ${kind}: it has ${kinds.map((it) => it.kind).join(', ')}`);
  return narrow(snapshot, snapshot.views(), target).filter((view) => view.set?.name === set);
}

/** By key: an object's own kind, those that it may lead to as related, the primaries of all those, and Namespaces. */
function kindsAround(catalog: Catalog, object: ObjectRef): string[] {
  if (isContainer(object)) return [...catalog.plans().keys()];
  const resources = catalog.sets.flatMap(({ spec }) => spec.resources);
  const reached = new Set([kindKey(object)]);
  // A Set visits what is added during the walk.
  for (const key of reached) {
    const relations = resources.flatMap((it) => (kindKey(it) === key && it.related) || []);
    for (const relation of relations) reached.add(relatedKindOf(relation));
  }
  const primaries = catalog.sets.flatMap(({ spec }) => [...reached].flatMap((key) => primaryKindsOf(spec, key)));
  return [...reached, ...primaries, NAMESPACE];
}

/** By key: the kinds that an object's deletion may wait for, or follow from. */
const peerKinds = ({ sets }: Catalog, object: ObjectRef): string[] => [
  DEFINITION,
  ...sets.flatMap(({ configuration, kinds }) =>
    isOrdered(configuration) && kinds.has(kindKey(object)) ? [...kinds.keys()] : [],
  ),
];

/** The kinds of the controlling owners that a snapshot does not show. */
const unseenOwnerKinds = (snapshot: Snapshot, objects: ObjectRef[]): string[] =>
  objects.flatMap((object) => {
    const facts = snapshot.view(object)?.facts;
    return facts?.controller === 'unseen' && facts.source?.controlledBy ? kindKey(facts.source.controlledBy) : [];
  });

/**
 * Hands `read` a snapshot that holds the target. For objects by name, it lists only the kinds around them, and
 * `withPeers` also those that they wait for under `order: dependency`.
 */
export async function surveyTarget<Result>(
  connection: Connection,
  target: Target,
  read: (snapshot: Snapshot, target: Target) => Result,
  { withPeers, concerns }: { withPeers?: boolean; concerns?(set: SetEntry): boolean } = {},
): Promise<Result> {
  const readTarget = (snapshot: Snapshot) => read(snapshot, target);
  if ('set' in target) return survey(connection, { concerns: ({ name }: SetEntry) => name === target.set }, readTarget);

  const around = (catalog: Catalog) =>
    target.objects.flatMap((object) => [
      ...kindsAround(catalog, object),
      ...(withPeers ? peerKinds(catalog, object) : []),
    ]);
  // Only an object itself tells its owner's kind, so that may take a second look.
  const first = await survey(connection, { concerns, only: around }, (snapshot) => {
    const owners = unseenOwnerKinds(snapshot, target.objects);
    return owners.length > 0 ? { owners } : { result: readTarget(snapshot) };
  });
  const { owners } = first;
  return owners
    ? survey(connection, { concerns, only: (catalog) => [...around(catalog), ...owners] }, readTarget)
    : first.result;
}
