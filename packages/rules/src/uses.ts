import { type CopySetSpec, kindKey, type Relation, type Resource, type Source, sameJson, type Use } from '@kascade/api';

const sourceRelations = (resource: Resource | undefined): Relation[] =>
  resource?.related?.filter(({ origin }) => origin === 'source') ?? [];

/** The source-origin related objects that a source refers to. */
export function usesOf(resource: Resource | undefined, source: Source): Use[] | undefined {
  const uses = sourceRelations(resource).flatMap((relation): Use[] => {
    const { reference, selector } = relation;
    const use = { kind: kindKey(relation), reference, selector };
    return reference ? (source.references?.[reference] ?? []).map((name) => ({ ...use, name })) : [use];
  });
  return uses.length > 0 ? uses : undefined;
}

/**
 * What a primary's copy records. A tenant who changes a reference ends a use. An edit of the set does not, since a
 * slip in a `related` entry would then delete the Secrets of every running primary.
 */
export function usesToRecord(
  spec: CopySetSpec,
  resource: Resource | undefined,
  source: Source,
  recorded: Use[] = [],
): Use[] | undefined {
  const current = usesOf(resource, source) ?? [];
  const relatedKinds = spec.resources.flatMap(sourceRelations).map(kindKey);
  const hasEntry = ({ kind, reference, selector }: Use) =>
    sourceRelations(resource).some(
      (it) => kindKey(it) === kind && it.reference === reference && sameJson(it.selector, selector),
    );
  const isCovered = ({ kind, name }: Use) => current.some((it) => it.kind === kind && it.name === name && !it.selector);
  const outliving = recorded.filter((use) => relatedKinds.includes(use.kind) && !hasEntry(use) && !isCovered(use));
  return current.length + outliving.length > 0 ? [...current, ...outliving] : undefined;
}
