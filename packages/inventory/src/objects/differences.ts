import { sameJson } from '@kascade/api';
import { isFields, type KubeObject } from '@kascade/kube';
import { claimedOwnership } from './claims.ts';
import { type Content, ownedContentOf } from './content.ts';
import { clipped } from './depth.ts';
import { type Field, partsOf, rootField } from './field-record.ts';
import type { Pairing } from './left-to-copy.ts';
import type { Path } from './paths.ts';

/** A field whose value on the copy is not the one that it should have. Undefined means absent. */
export interface Difference {
  path: Path;
  actual: unknown;
  wanted: unknown;
}

/** What a copy should hold at one place, what it holds, and how much of that is Kascade's. */
type Sides = Record<'wanted' | 'actual' | 'owned', Field | undefined>;

const partsByName = (field: Field | undefined) =>
  new Map((field ? partsOf(field) : []).map((it) => [it.route.at(-1), it]));

/** Items without a name are known by their position. */
function itemsByPosition(field: Field | undefined) {
  if (!field || !Array.isArray(field.value)) return new Map<number, Field>();
  return new Map(field.value.map((value, index) => [index, { ...field, path: [...field.path, index], value }]));
}

/** How to take both values apart, or undefined if they can only be compared whole. */
function splitterFor({ wanted, actual }: Sides): ((field: Field | undefined) => Map<unknown, Field>) | undefined {
  const present = [wanted, actual].filter((it) => it !== undefined);
  const values = present.map(({ value }) => value);
  const hasParts = (field: Field) => partsOf(field).length > 0;
  if (values.every(isFields)) return present.length === 2 || present.some(hasParts) ? partsByName : undefined;
  if (!values.every(Array.isArray)) return undefined;
  if (present.every(hasParts)) {
    const [first = [], second = first] = present.map((field) => [...partsByName(field).keys()]);
    const isSameOrder = sameJson(
      first.filter((it) => second.includes(it)),
      second.filter((it) => first.includes(it)),
    );
    return isSameOrder ? partsByName : undefined;
  }
  return values.length === 2 && values[0]?.length === values[1]?.length ? itemsByPosition : undefined;
}

function compare(sides: Sides): Difference[] {
  const { wanted, actual, owned } = sides;
  // What others have added to a copy is theirs, and stays.
  if (sameJson(wanted?.value, actual?.value) || sameJson(wanted?.value, owned?.value)) return [];
  const split = splitterFor(sides);
  if (!split) return [{ path: (wanted ?? actual)?.path ?? [], actual: actual?.value, wanted: wanted?.value }];

  const parts = { wanted: split(wanted), actual: split(actual), owned: split(owned) };
  return [...new Set([...parts.wanted.keys(), ...parts.owned.keys()])].flatMap((key) =>
    compare({ wanted: parts.wanted.get(key), actual: parts.actual.get(key), owned: parts.owned.get(key) }),
  );
}

/** What writing this content would change on a copy. Without a copy, that is every field. */
export function differencesOf(content: Content, existing: KubeObject | undefined): Difference[] {
  const copy = existing && clipped(existing);
  return compare({
    wanted: rootField(content),
    actual: rootField(copy ?? {}),
    owned: copy && rootField(ownedContentOf(copy)),
  });
}

/** What an update with this content would change on a copy, also in the fields that it would first claim. */
export function changesOfUpdate(content: Content, pairing: Pairing): Difference[] {
  const { metadata } = pairing.copy;
  const managedFields = claimedOwnership(pairing) ?? metadata.managedFields;
  return differencesOf(content, { ...pairing.copy, metadata: { ...metadata, managedFields } });
}
