import {
  basisOf,
  type Configuration,
  type Copy,
  digest,
  kindKey,
  type LabelSelector,
  type Relation,
  type Resource,
  type Use,
} from '@kascade/api';
import { isMappedRelation } from '@kascade/api/mapping';
import type { Subject } from '../case.ts';
import { relatedKindOf, resourcesOfKind, selectingResource } from '../selection.ts';
import { isAnswered, usesOf, usesToRecord } from './uses.ts';

/** A service-origin related object that a primary's copy asks for. */
export interface Ask {
  kind: string;
  /** The digest of its entry in `related`. */
  entry: string;
  /** Without a name, it asks for all that the selector matches. */
  name?: string;
  selector?: LabelSelector;
  /** The primary's copy need not own what it names. */
  anyOwner?: boolean;
  cleanup: boolean;
}

/** The related objects that a primary refers to. */
export interface References {
  uses: Use[];
  asks: Ask[];
  /** The service-origin entries whose names are all in `asks`. */
  entries: string[];
}

const entryOf = (relation: Relation) => digest([kindKey(relation), relation.reference, relation.selector], 4);

/**
 * The same for an entry that has a mapping. It reads the primary's copy too, so what it finds under another version or
 * mutation of the primary is another entry's answer.
 */
export function locatorOf(resource: Resource, relation: Relation): string {
  const { origin, reference, selector, path, regex, template, rewrite, namespace } = relation;
  const locator = { origin, reference, selector, path, regex, template, rewrite, namespace };
  return digest([relatedKindOf(relation), locator, basisOf(resource, resource)], 4);
}

/** What all the asks of an entry share. A selector beside a name says which of the named objects may be sent. */
export function askOf(relation: Relation, entry: string): Ask {
  const { selector, ownership, cleanup = true } = relation;
  const anyOwner = ownership === 'any' && !selector;
  return { kind: relatedKindOf(relation), entry, selector, cleanup, ...(anyOwner && { anyOwner }) };
}

function asksOf(relation: Relation, copy: Copy): Ask[] {
  const { reference } = relation;
  const ask = askOf(relation, entryOf(relation));
  return reference ? (copy.references?.[reference] ?? []).map((name) => ({ ...ask, name })) : [ask];
}

/** Undefined for an object that has nothing to do with related objects. What a mapping asks for is not in it. */
export function referencesOf(subject: Subject, { set }: Configuration): References | undefined {
  const { object, source, copy, found } = subject;
  const selecting = set ? selectingResource(set.spec, subject) : undefined;
  const resource = selecting ?? (set && copy && !copy.marks.related ? resourcesOfKind(set.spec, object)[0] : undefined);
  if (!resource?.related?.length && !copy?.marks.uses && !subject.formerUses) return undefined;

  const fromService = resource?.related?.filter((it) => it.origin === 'service' && !isMappedRelation(it)) ?? [];
  const ofSource = source && (copy ? usesOf(selecting, source, found) : usesToRecord(subject, selecting, source));
  return {
    uses: [...(ofSource ?? []), ...(copy?.marks.uses?.filter((use) => !isAnswered(use, found)) ?? [])],
    asks: copy ? fromService.flatMap((relation) => asksOf(relation, copy)) : [],
    entries: [
      ...fromService.filter(({ reference = '' }) => !copy?.overflow?.includes(reference)).map(entryOf),
      ...(found?.locators ?? []),
    ],
  };
}
