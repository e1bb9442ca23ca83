import { addressOf, type ObjectRef } from '@kascade/api';
import type { Snapshot } from '@kascade/inventory';
import { isContainer } from '@kascade/rules';
import type { Connection } from '../connection.ts';
import type { Explanation } from '../reports/explain.ts';
import { branchesOf, goingAmong } from './contents.ts';
import { byOwner, cascadeOf, type Dependent, effectivePropagation } from './dependents.ts';
import { type Deletion, type Foreseen, foresee, type Neighbour, orderedWith, relations } from './neighbours.ts';
import { listOwned } from './owned.ts';

/** Whether an object goes, with all that hangs on it. */
export interface Fate {
  /** These three name the copy, where it is one, whatever its source is called. */
  kind: string;
  namespace: string;
  name: string;
  /** Set if it is one of the agent's own objects. */
  object?: ObjectRef;
  /** To the object above it. */
  relation: 'copy' | 'dependent' | 'contained' | Neighbour['relation'];
  goes: boolean;
  because?: string;
  branches: Fate[];
}

function fateOfDependent({ kind, namespace, name, goes, because, dependents }: Dependent): Fate {
  return { kind, namespace, name, relation: 'dependent', goes, because, branches: dependents.map(fateOfDependent) };
}

function fateOfNeighbour({ object, copy, relation, goes, because }: Neighbour, branches: Fate[] = []): Fate {
  const { kind, namespace, name } = copy && relation !== 'sent back' ? addressOf(object, copy.place) : object;
  return { kind, namespace, name, object, relation, goes, because, branches };
}

/** What a container holds and another object owns counts as a dependent. */
const fatesBelow = ({ dependents, contents }: Pick<Explanation, 'dependents' | 'contents'>): Fate[] => [
  ...contents.map((it): Fate => ({ ...fateOfDependent(it), relation: it.owned ? 'dependent' : 'contained' })),
  ...dependents.map(fateOfDependent),
];

/** An explanation as one tree, with the object's neighbours in the order. Undefined if there is no copy. */
export function fateOfExplained(snapshot: Snapshot, explanation: Explanation): Fate | undefined {
  const { object, copy, related } = explanation;
  if (!copy) return undefined;
  const after = snapshot.suppose(copy.goes ? [{ object, copy: null, source: null }] : []);
  const neighbours = [
    ...related.map(
      (it): Neighbour => ({
        object: it.object,
        copy: snapshot.view(it.object)?.facts.copy,
        relation: relations[it.origin],
        goes: it.goes && it.effect !== 'hold',
        because: it.reason,
        neighbours: [],
      }),
    ),
    ...orderedWith(snapshot, object, after),
  ];
  const branches = [...fatesBelow(explanation), ...neighbours.map((it) => fateOfNeighbour(it))];
  const { kind, namespace, name } = addressOf(object, copy);
  return { kind, namespace, name, relation: 'copy', goes: copy.goes, branches };
}

const flatten = (it: Foreseen): Foreseen[] => [it, ...it.neighbours.flatMap(flatten)];

const cascades = ({ object, copy, propagation }: Foreseen) =>
  propagation !== undefined &&
  effectivePropagation(propagation, copy?.place.as ?? object, copy?.finalizers) !== 'orphan';

/**
 * What goes along if these copies are all deleted, which can be more than goes with each alone: a Secret that two of
 * them share, or a dependent that two of them own. In the order of `deletions`.
 */
export async function fatesOf(
  connection: Connection,
  snapshot: Snapshot,
  deletions: Deletion[],
): Promise<{ fates: (Fate | undefined)[]; warnings: string[] }> {
  const foreseen = foresee(snapshot, deletions);
  const all = foreseen.flatMap(flatten).flatMap(({ copy, ...it }) => (copy && it.propagation ? { ...it, copy } : []));
  const [namespace, another] = new Set(all.map(({ copy }) => copy.place.namespace));
  if (namespace === undefined) return { fates: [], warnings: [] };

  const containers = all.flatMap(({ object, copy }) =>
    isContainer(object) ? { kind: object, name: copy.place.name, uid: copy.uid } : [],
  );
  const { owned, contents, unlisted } = await listOwned(connection, another === undefined ? namespace : '', containers);
  const deleted = new Set(all.map(({ copy }) => copy.uid));
  const emptied = containers.flatMap(({ uid }) => goingAmong(contents.get(uid), deleted));
  const below = cascadeOf([...all.filter(cascades).map(({ copy }) => copy.uid), ...emptied], byOwner(owned));
  const going = new Set(emptied);

  const branches = ({ copy, propagation, neighbours }: Foreseen): Fate[] => [
    ...(copy && propagation ? fatesBelow(branchesOf(copy.uid, contents.get(copy.uid), going, below)) : []),
    ...neighbours.map((it) => fateOfNeighbour(it, branches(it))),
  ];
  const fates = foreseen.map((it): Fate | undefined => {
    if (!it.copy) return undefined;
    const { kind, namespace, name } = addressOf(it.object, it.copy.place);
    return { kind, namespace, name, relation: 'copy', goes: true, branches: branches(it) };
  });
  const warnings = unlisted.length > 0 ? [`More may go, since not every kind could be searched: ${unlisted[0]}`] : [];
  return { fates, warnings };
}
