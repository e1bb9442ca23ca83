import type { Fields } from '@kascade/kube';

/** An entry of a set's `resources`, or only its policy. */
export interface Entry extends Fields {
  related?: Fields[];
}

/** The fields that a PublishedResource has no word for. Once an entry exists they are the operator's, present or not. */
const OF_ENTRY = ['drift', 'ignoreDifferences', 'workspaces', 'namespaces', 'exclude'];
const OF_RELATION = ['ownership'];

const pick = (from: Fields, names: string[]): Fields => Object.fromEntries(names.map((name) => [name, from[name]]));

export const policyOf = (entry: Entry): Entry => ({
  ...pick(entry, OF_ENTRY),
  related: entry.related?.map((relation) => pick(relation, ['name', 'origin', ...OF_RELATION])),
});

/** A converted entry, with the policy of the one that it replaces. */
export function withPolicyOf(earlier: Entry | undefined, entry: Entry): Entry {
  if (!earlier) return entry;
  const related = entry.related?.map((relation) => {
    const before = earlier.related?.find(({ name, origin }) => name === relation.name && origin === relation.origin);
    return before ? { ...relation, ...pick(before, OF_RELATION) } : relation;
  });
  return { ...entry, ...pick(earlier, OF_ENTRY), related };
}
