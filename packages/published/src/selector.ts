import type { Selector } from './schema.ts';

/** Undefined for one that selects everything. */
export function selectorOf(selector: Selector | null | undefined) {
  const matchLabels = Object.keys(selector?.matchLabels ?? {}).length > 0 ? selector?.matchLabels : undefined;
  const matchExpressions = selector?.matchExpressions.length ? selector.matchExpressions : undefined;
  return matchLabels || matchExpressions ? { matchLabels, matchExpressions } : undefined;
}
