import {
  type Configuration,
  type Copy,
  digest,
  kindKey,
  type LabelSelector,
  type Relation,
  type Use,
} from '@kascade/api';
import type { Subject } from '../case.ts';
import { resourcesOfKind, selectingResource } from '../selection.ts';
import { usesOf, usesToRecord } from './uses.ts';

/** A service-origin related object that a primary's copy asks for. */
export interface Ask {
  kind: string;
  /** The digest of its entry in `related`. */
  entry: string;
  /** Without a name, it asks for all that the selector matches. */
  name?: string;
  selector?: LabelSelector;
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

function asksOf(relation: Relation, copy: Copy): Ask[] {
  const { reference, selector, cleanup = true } = relation;
  const ask = { kind: kindKey(relation), entry: entryOf(relation), selector, cleanup };
  return reference ? (copy.references?.[reference] ?? []).map((name) => ({ ...ask, name })) : [ask];
}

/** Undefined for an object that has nothing to do with related objects. */
export function referencesOf(subject: Subject, { set }: Configuration): References | undefined {
  const { object, source, copy } = subject;
  const selecting = set ? selectingResource(set.spec, subject) : undefined;
  const resource = selecting ?? (set && copy && !copy.marks.related ? resourcesOfKind(set.spec, object)[0] : undefined);
  if (!resource?.related?.length && !copy?.marks.uses && !subject.formerUses) return undefined;

  const fromService = resource?.related?.filter(({ origin }) => origin === 'service') ?? [];
  const ofSource = source && (copy ? usesOf(selecting, source) : usesToRecord(subject, selecting, source));
  return {
    uses: [...(ofSource ?? []), ...(copy?.marks.uses ?? [])],
    asks: copy ? fromService.flatMap((relation) => asksOf(relation, copy)) : [],
    entries: fromService.filter(({ reference = '' }) => !copy?.overflow?.includes(reference)).map(entryOf),
  };
}
