import {
  type Facts,
  kindKey,
  type ObjectRef,
  type Relation,
  type Resource,
  type Source,
  sameJson,
  type Use,
} from '@kascade/api';
import { contentStateOf } from '../content-state.ts';
import { matchesLabels, policyOf } from '../selection.ts';

const sourceRelations = (resource: Resource | undefined): Relation[] =>
  resource?.related?.filter(({ origin }) => origin === 'source') ?? [];

/** The source-origin related objects that a source refers to. */
export function usesOf(resource: Resource | undefined, source: Source): Use[] | undefined {
  const uses = sourceRelations(resource).flatMap((relation): Use[] => {
    const { reference, selector } = relation;
    const use = { kind: kindKey(relation), reference, selector };
    if (!reference) return [use];
    const named = (source.references?.[reference] ?? []).map((name) => ({ ...use, name }));
    return source.overflow?.includes(reference) ? [...named, { ...use, overflow: true }] : named;
  });
  return uses.length > 0 ? uses : undefined;
}

/** The copy keeps the name that it was made with, whatever the source comes to have there. */
function isIgnored(resource: Resource | undefined, { reference }: Use): boolean {
  const dotted = (pointer: string) => `${pointer.replace(/\/\d+(?=\/|$)/g, '').replaceAll('/', '.')}.`;
  return resource?.ignoreDifferences?.jsonPointers?.some((it) => `.${reference}.`.startsWith(dotted(it))) === true;
}

/**
 * What a primary's copy records. Only the source's author ends a use, by changing a reference. An edit of the set, a
 * move to another set, or another version of the kind does not: a slip in a `related` entry would then delete the
 * Secrets of every running primary.
 */
export function usesToRecord(
  { object, copy, formerUses }: Pick<Facts, 'object' | 'copy' | 'formerUses'>,
  resource: Resource | undefined,
  source: Source,
): Use[] | undefined {
  const current = usesOf(resource, source) ?? [];
  const isWrittenAnew = !copy || contentStateOf(object, resource, source, copy) === 'changed';
  const hasEntry = ({ kind, reference, selector }: Use) =>
    sourceRelations(resource).some(
      (it) => kindKey(it) === kind && it.reference === reference && sameJson(it.selector, selector),
    );
  // A path that has yielded nothing since before this edit tells nothing of the author's wish.
  const isPathLive = ({ outlived, reference }: Use) => !outlived || current.some((it) => it.reference === reference);
  const isEnded = (use: Use) => isWrittenAnew && hasEntry(use) && isPathLive(use) && !isIgnored(resource, use);
  const isCurrent = ({ outlived: _, ...use }: Use) => current.some((it) => sameJson(it, use));
  const isCovered = ({ kind, name }: Use) =>
    current.some((it) => it.kind === kind && it.name === name && !it.selector && !it.overflow);

  const outliving = ((copy ? copy.marks.uses : formerUses) ?? [])
    .filter((use) => !isEnded(use) && !isCurrent(use) && !isCovered(use))
    .map((use) => ({ ...use, outlived: true }));
  return current.length + outliving.length > 0 ? [...current, ...outliving] : undefined;
}

/** A use or an ask has this object's kind, and its name or none. The selector is not looked at. */
export const mayReferTo = ({ kind, name }: Pick<Use, 'kind' | 'name'>, object: ObjectRef): boolean =>
  kind === kindKey(object) && (name ?? object.name) === object.name;

/** Those of a primary's uses that refer to an object, by its name or its labels. */
export const usesFor = (uses: Use[], used: Pick<Facts, 'object' | 'source' | 'copy'>): Use[] =>
  uses.filter(
    (use) => mayReferTo(use, used.object) && (!use.selector || matchesLabels(use.selector, policyOf(used)?.labels)),
  );
