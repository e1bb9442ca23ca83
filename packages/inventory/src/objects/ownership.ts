import { sameJson } from '@kascade/api';
import { type Fields, isFields, type KubeObject, type ManagedFields } from '@kascade/kube';

/** The field manager under which Kascade writes content. Marks alone are written under another. */
export const CONTENT_MANAGER = 'kascade';
export const SYNCAGENT_MANAGER = 'api-syncagent';

/** The union of some entries' field sets, in the form of `fieldsV1`. */
export function fieldSetOf(entries: ManagedFields[]): Fields {
  const merge = (a: Fields, b: Fields): Fields => {
    const merged = { ...a };
    for (const [key, child] of Object.entries(b)) merged[key] = merge((merged[key] ?? {}) as Fields, child as Fields);
    return merged;
  };
  const [first = {}, ...others] = entries.map(({ fieldsV1 = {} }) => fieldsV1);
  return others.reduce(merge, first);
}

export const entriesOf = ({ metadata }: KubeObject, ...managers: string[]): ManagedFields[] =>
  (metadata.managedFields ?? []).filter(
    ({ manager = '', subresource }) => !subresource && (managers.length === 0 || managers.includes(manager)),
  );

/** The part of a value that a field set covers. A field without children in the set is covered whole. */
export function project(value: unknown, fieldSet: Fields): unknown {
  const members = Object.entries(fieldSet) as [string, Fields][];
  if (members.length === 0) return value;
  if (Array.isArray(value)) {
    // A field set that a client wrote, or that is of another version, need not have the value's shape.
    const matchers = members.flatMap(([member, child]) =>
      /^[kv]:/.test(member) ? [{ byKey: member.startsWith('k:'), wanted: JSON.parse(member.slice(2)), child }] : [],
    );
    return value.flatMap((item) => {
      const match = matchers.find(({ byKey, wanted }) =>
        byKey
          ? isFields(item) && Object.keys(wanted).every((key) => item[key] === wanted[key])
          : sameJson(item, wanted),
      );
      return match ? [project(item, match.child)] : [];
    });
  }
  if (!isFields(value)) return value;
  return Object.fromEntries(
    members.flatMap(([member, child]) => {
      const key = member.slice(2);
      return member.startsWith('f:') && Object.hasOwn(value, key) ? [[key, project(value[key], child)]] : [];
    }),
  );
}

/** The fields that some managers own; without any named, those that a client wrote and the server did not fill in. */
export function ownedPart(object: KubeObject, ...managers: string[]): Fields {
  const fieldSet = fieldSetOf(entriesOf(object, ...managers));
  return Object.keys(fieldSet).length > 0 ? (project(object, fieldSet) as Fields) : {};
}
