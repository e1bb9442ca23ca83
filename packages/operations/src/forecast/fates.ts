import { type Copy, kindKey, type ObjectRef, type Propagation } from '@kascade/api';
import type { Snapshot } from '@kascade/inventory';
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
  relation: 'copy' | 'dependent' | 'related' | 'sent back';
  goes: boolean;
  because?: string;
  branches: Fate[];
}

type RelatedObject = Pick<Explanation['related'][number], 'object' | 'origin' | 'goes' | 'reason'>;

function fateOfDependent({ kind, namespace, name, goes, because, dependents }: Dependent): Fate {
  return { kind, namespace, name, relation: 'dependent', goes, because, branches: dependents.map(fateOfDependent) };
}

function fateOfRelated({ object, origin, goes, reason }: RelatedObject, branches: Fate[] = []): Fate {
  const { kind, namespace, name } = object;
  const relation = origin === 'source' ? 'related' : 'sent back';
  return { kind, namespace, name, object, relation, goes, because: reason, branches };
}

/** An explanation as one tree. Undefined if there is no copy. */
export function fateOf({ object: { kind }, copy, dependents, related }: Explanation): Fate | undefined {
  if (!copy) return undefined;
  const branches = [...dependents.map(fateOfDependent), ...related.map((it) => fateOfRelated(it))];
  return { kind, namespace: copy.namespace, name: copy.name, relation: 'copy', goes: copy.goes, branches };
}

/** Without `propagation`, the copy is not deleted. */
interface Deletion {
  object: ObjectRef;
  propagation?: Propagation;
}

interface WithCopy extends Deletion {
  copy?: Copy;
}

/** The deletions, each with what policy would decide of its related objects once all the copies are gone. */
function foresee(snapshot: Snapshot, deletions: Deletion[]) {
  const going = deletions.filter(({ propagation }) => propagation);
  const after = snapshot.suppose(going.map(({ object }) => ({ object, copy: null })));
  const forecaster = new Forecaster();
  const relatedTo = (primary: ObjectRef) =>
    snapshot.relatedTo(primary).flatMap((related): (RelatedObject & WithCopy)[] => {
      const view = after.view(related.object);
      if (!view) return [];
      const { effect, deletes, reason, propagation } = forecaster.forecast(view);
      const { copy, users } = view.facts;
      const why = effect === 'none' && users?.live ? 'a primary still refers to it' : reason;
      return [{ ...related, copy, goes: deletes, reason: why, propagation: deletes ? propagation : undefined }];
    });
  return deletions.map((deletion) => ({
    ...deletion,
    copy: deletion.propagation && snapshot.view(deletion.object)?.facts.copy,
    related: deletion.propagation ? relatedTo(deletion.object) : [],
  }));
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
  const all = foreseen.flatMap((it): WithCopy[] => [it, ...it.related]);
  const [namespace, another] = new Set(all.flatMap(({ copy }) => copy?.place.namespace ?? []));
  if (namespace === undefined) return { fates: [], warnings: [] };

  const { owned, unlisted } = await listOwned(connection, another === undefined ? namespace : '');
  const owners = all.flatMap((it) => (it.copy && cascades(it) ? it.copy.uid : []));
  const below = cascadeOf(owners, byOwner(owned));
  const dependentsOf = ({ copy }: WithCopy) => (copy ? below(copy.uid).map(fateOfDependent) : []);
  const fates = foreseen.map((it): Fate | undefined => {
    const branches = [...dependentsOf(it), ...it.related.map((one) => fateOfRelated(one, dependentsOf(one)))];
    return it.copy && { kind: it.object.kind, ...it.copy.place, relation: 'copy', goes: true, branches };
  });
  const containers = foreseen.flatMap(({ object, copy }) => {
    const warning = copy && contents[kindKey(object)];
    return warning ? `${object.name}: ${warning}` : [];
  });
  const unsearched = unlisted.length > 0 ? [`More may go, since not every kind could be searched: ${unlisted[0]}`] : [];
  return { fates, warnings: [...containers, ...unsearched] };
}
