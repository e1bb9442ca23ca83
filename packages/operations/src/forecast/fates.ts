import { type Copy, kindKey, type ObjectRef, type Propagation } from '@kascade/api';
import type { Snapshot, View } from '@kascade/inventory';
import { assess, edgesOf } from '@kascade/rules';
import type { Connection } from '../connection.ts';
import { contents, type Explanation } from '../reports/explain.ts';
import { byOwner, cascadeOf, type Dependent, effectivePropagation } from './dependents.ts';
import { Forecaster } from './forecast.ts';
import { listOwned } from './owned.ts';

/** Whether an object goes, with all that hangs on it. */
export interface Fate {
  kind: string;
  namespace: string;
  name: string;
  /** Set if it is one of the agent's own objects. */
  object?: ObjectRef;
  /** To the object above it. */
  relation: 'copy' | 'dependent' | 'related' | 'sent back' | 'dependency' | 'depends on it';
  goes: boolean;
  because?: string;
  branches: Fate[];
}

/** Without `propagation`, the copy is not deleted. */
interface Deletion {
  object: ObjectRef;
  propagation?: Propagation;
}

interface WithCopy extends Deletion {
  copy?: Copy;
}

/** Another of the agent's objects, whose fate is tied to a copy's. */
type Neighbour = WithCopy & Pick<Fate, 'relation' | 'goes' | 'because'>;

const relations = { source: 'related', service: 'sent back' } as const;

function fateOfDependent({ kind, namespace, name, goes, because, dependents }: Dependent): Fate {
  return { kind, namespace, name, relation: 'dependent', goes, because, branches: dependents.map(fateOfDependent) };
}

function fateOfNeighbour({ object, relation, goes, because }: Neighbour, branches: Fate[] = []): Fate {
  const { kind, namespace, name } = object;
  return { kind, namespace, name, object, relation, goes, because, branches };
}

/** A neighbour goes if it is on its way out and no person has a say, even if it must wait for its time or its turn. */
function neighbourOf(view: View, relation: Fate['relation'], forecaster: Forecaster): Neighbour {
  const { object, copy, users } = view.facts;
  const { effect, deletes, reason, propagation, settings } = forecaster.forecast(view);
  const { status, code } = assess(view.facts, view.configuration);
  const isWaiting = effect === 'none' && ['deleting', 'scheduled'].includes(status) && !code.startsWith('needed');
  const goes = deletes || (isWaiting && copy !== undefined);
  const because = effect === 'none' && users?.live ? 'a primary still refers to it' : reason;
  const sentWith = goes ? (propagation ?? copy?.marks.schedule?.propagation ?? settings.Propagation.value) : undefined;
  return {
    object,
    copy,
    relation,
    goes,
    because: status === 'synced' && !users ? undefined : because,
    propagation: sentWith,
  };
}

/** Those that an object depends on, and those that depend on it, as they stand `after` some deletions. */
function orderedWith(view: View, after: Snapshot, forecaster: Forecaster): Neighbour[] {
  const along = (type: 'depends-on' | 'needed-by', relation: Fate['relation']) =>
    edgesOf(view.facts, type).flatMap(({ object }) => {
      const other = after.view(object);
      return other?.facts.copy ? neighbourOf(other, relation, forecaster) : [];
    });
  return [...along('depends-on', 'dependency'), ...along('needed-by', 'depends on it')];
}

/** An explanation as one tree, with the object's neighbours in the order. Undefined if there is no copy. */
export function fateOfExplained(snapshot: Snapshot, explanation: Explanation): Fate | undefined {
  const { object, copy, dependents, related } = explanation;
  const view = snapshot.view(object);
  if (!copy || !view) return undefined;
  const after = snapshot.suppose(copy.goes ? [{ object, copy: null, source: null }] : []);
  const neighbours = [
    ...related.map(
      (it): Neighbour => ({
        object: it.object,
        relation: relations[it.origin],
        goes: it.goes && it.effect !== 'hold',
        because: it.reason,
      }),
    ),
    ...orderedWith(view, after, new Forecaster()),
  ];
  const branches = [...dependents.map(fateOfDependent), ...neighbours.map((it) => fateOfNeighbour(it))];
  return { kind: object.kind, namespace: copy.namespace, name: copy.name, relation: 'copy', goes: copy.goes, branches };
}

/** The deletions, each with what policy would decide of its neighbours once all the copies are gone. */
function foresee(snapshot: Snapshot, deletions: Deletion[]): (WithCopy & { neighbours: Neighbour[] })[] {
  const going = deletions.filter(({ propagation }) => propagation);
  const after = snapshot.suppose(going.map(({ object }) => ({ object, copy: null })));
  const forecaster = new Forecaster();
  return deletions.map((deletion) => {
    const view = deletion.propagation && snapshot.view(deletion.object);
    if (!view) return { ...deletion, neighbours: [] };
    const related = snapshot.relatedTo(deletion.object).flatMap(({ object, origin }) => {
      const other = after.view(object);
      const remains = other && (other.facts.copy || origin === 'service');
      return remains ? neighbourOf(other, relations[origin], forecaster) : [];
    });
    return { ...deletion, copy: view.facts.copy, neighbours: [...related, ...orderedWith(view, after, forecaster)] };
  });
}

const cascades = ({ object, copy, propagation }: WithCopy) =>
  propagation !== undefined && effectivePropagation(propagation, object, copy?.finalizers) !== 'orphan';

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
  const all = foreseen.flatMap((it): WithCopy[] => [it, ...it.neighbours]);
  const [namespace, another] = new Set(all.flatMap(({ copy }) => copy?.place.namespace ?? []));
  if (namespace === undefined) return { fates: [], warnings: [] };

  const { owned, unlisted } = await listOwned(connection, another === undefined ? namespace : '');
  const owners = all.flatMap((it) => (it.copy && cascades(it) ? it.copy.uid : []));
  const below = cascadeOf(owners, byOwner(owned));
  const dependentsOf = ({ copy }: WithCopy) => (copy ? below(copy.uid).map(fateOfDependent) : []);
  const fates = foreseen.map((it): Fate | undefined => {
    const branches = [
      ...dependentsOf(it),
      ...it.neighbours.map((one) => fateOfNeighbour(one, one.goes ? dependentsOf(one) : [])),
    ];
    return it.copy && { kind: it.object.kind, ...it.copy.place, relation: 'copy', goes: true, branches };
  });
  const containers = foreseen.flatMap(({ object, copy }) => {
    const warning = copy && contents[kindKey(object)];
    return warning ? `${object.name}: ${warning}` : [];
  });
  const unsearched = unlisted.length > 0 ? [`More may go, since not every kind could be searched: ${unlisted[0]}`] : [];
  return { fates, warnings: [...containers, ...unsearched] };
}
