import type { Selector } from './schema.ts';

/** Undefined for one that selects everything. */
export function selectorOf(selector: Selector | null | undefined) {
  const matchLabels = Object.keys(selector?.matchLabels ?? {}).length > 0 ? selector?.matchLabels : undefined;
  const matchExpressions = selector?.matchExpressions.length ? selector.matchExpressions : undefined;
  return matchLabels || matchExpressions ? { matchLabels, matchExpressions } : undefined;
}

/** A filter on nothing but the name becomes a list of names, for which no Namespace has to be read. */
export function namespaceFilterOf(selector: Selector | null | undefined) {
  const [only, ...more] = [
    ...Object.entries(selector?.matchLabels ?? {}).map(([key, value]) => ({ key, operator: 'In', values: [value] })),
    ...(selector?.matchExpressions ?? []),
  ];
  if (!only) return {};
  const listsNames = more.length === 0 && only.key === 'kubernetes.io/metadata.name' && only.operator === 'In';
  return listsNames ? { namespaces: only.values ?? [] } : { namespaceSelector: selectorOf(selector) };
}
