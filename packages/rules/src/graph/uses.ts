import {
  type Facts,
  type Found,
  kindKey,
  type ObjectRef,
  type Relation,
  type Resource,
  type Source,
  sameJson,
  type Use,
} from '@kascade/api';
import { isMappedRelation } from '@kascade/api/mapping';
import { contentStateOf } from '../content-state.ts';
import { matchesLabels, policyOf } from '../selection.ts';
import { isInStatus } from './answers.ts';

/** Those that have a mapping are left out: the inventory tells what they have found. */
const sourceRelations = (resource: Resource | undefined): Relation[] =>
  resource?.related?.filter((it) => it.origin === 'source' && !isMappedRelation(it)) ?? [];

/** The source-origin related objects that a source refers to. */
export function usesOf(resource: Resource | undefined, source: Source, found?: Found): Use[] | undefined {
  const uses = sourceRelations(resource).flatMap((relation): Use[] => {
    const { reference, selector } = relation;
    const use = { kind: kindKey(relation), reference, selector };
    if (!reference) return [use];
    const named = (source.references?.[reference] ?? []).map((name) => ({ ...use, name }));
    return source.overflow?.includes(reference) ? [...named, { ...use, overflow: true }] : named;
  });
  if (found) uses.push(...found.uses);
  return uses.length > 0 ? uses : undefined;
}

/** The very entry that gave a recorded use has been evaluated anew, and its answer takes the place of the record. */
export const isAnswered = ({ locator }: Use, found: Found | undefined): boolean =>
  locator !== undefined && found?.locators.includes(locator) === true;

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
  { object, copy, formerUses, found }: Pick<Facts, 'object' | 'copy' | 'formerUses' | 'found'>,
  resource: Resource | undefined,
  source: Source,
): Use[] | undefined {
  const current = usesOf(resource, source, found) ?? [];
  const isWrittenAnew = !copy || contentStateOf(object, resource, source, copy) === 'changed';
  const hasEntry = ({ kind, reference, selector }: Use) =>
    sourceRelations(resource).some(
      (it) => kindKey(it) === kind && it.reference === reference && sameJson(it.selector, selector),
    );
  // A path that has yielded nothing since before this edit, or an empty status, tells nothing of the author's wish.
  const isPathLive = ({ outlived, reference }: Use) =>
    (!outlived && !isInStatus(reference)) || current.some((it) => it.reference === reference);
  const isEnded = (use: Use) =>
    use.locator
      ? isAnswered(use, found)
      : isWrittenAnew && hasEntry(use) && isPathLive(use) && !isIgnored(resource, use);
  const isCurrent = ({ outlived: _, ...use }: Use) => current.some((it) => sameJson(it, use));
  const routeOf = ({ kind, namespace = object.namespace, name, to }: Use) => [
    [kind, namespace, name],
    to ?? { namespace: copy?.place.namespace, name },
  ];
  const isAsWide = (it: Use, use: Use) => !it.selector || (it.locator && sameJson(it.selector, use.selector));
  const isCovered = (use: Use) =>
    current.some(
      (it) => it.name === use.name && !it.overflow && isAsWide(it, use) && sameJson(routeOf(it), routeOf(use)),
    );

  const outliving = ((copy ? copy.marks.uses : formerUses) ?? [])
    .filter((use) => !isCovered(use) && !isEnded(use) && !isCurrent(use))
    .map((use) => (use.locator ? use : { ...use, outlived: true }));
  return current.length + outliving.length > 0 ? [...current, ...outliving] : undefined;
}

type Placed = { namespace: string };

/** A use or an ask has this object's kind and namespace, and its name or none. The selector is not looked at. */
export const mayReferTo = (
  { kind, namespace, name }: Pick<Use, 'kind' | 'name'> & Placed,
  object: ObjectRef,
): boolean => (name ?? object.name) === object.name && namespace === object.namespace && kind === kindKey(object);

/** Those of a primary's uses that refer to an object, by its name or its labels. */
export const usesFor = (uses: (Use & Placed)[], used: Pick<Facts, 'object' | 'source' | 'copy'>): Use[] =>
  uses.filter(
    (use) => mayReferTo(use, used.object) && (!use.selector || matchesLabels(use.selector, policyOf(used)?.labels)),
  );
