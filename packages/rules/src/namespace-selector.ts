import type { CopySetSpec, Facts, LabelSelector } from '@kascade/api';

export const namespaceKind = { apiVersion: 'v1', kind: 'Namespace' } as const;

/** Every Namespace has its name under this label, so a selector on nothing else needs none to be read. */
const NAME_LABEL = 'kubernetes.io/metadata.name';

const keysOf = ({ matchLabels = {}, matchExpressions = [] }: LabelSelector = {}): string[] =>
  [...Object.keys(matchLabels), ...matchExpressions.map(({ key }) => key)].filter((key) => key !== NAME_LABEL);

/** The labels of source Namespaces that a set has to read. */
export const namespaceLabelKeysOf = ({ resources }: CopySetSpec): string[] =>
  resources.flatMap(({ namespaceSelector }) => keysOf(namespaceSelector));

export const pickLabels = (labels: Record<string, string> | undefined, keys: readonly string[]) =>
  Object.fromEntries(Object.entries(labels ?? {}).filter(([key]) => keys.includes(key)));

/** What to hold a namespace selector against. Undefined while that is not known. */
export function namespaceLabelsFor(
  selector: LabelSelector,
  { object, namespaceLabels }: Pick<Facts, 'object' | 'namespaceLabels'>,
): Record<string, string> | undefined {
  if (!namespaceLabels && keysOf(selector).length > 0) return undefined;
  return { ...namespaceLabels, [NAME_LABEL]: object.namespace };
}
