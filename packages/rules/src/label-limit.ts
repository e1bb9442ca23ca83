import type { PolicyInput } from '@kascade/api';
import { oamLabels } from './selection.ts';

/** Kubernetes has no limit on labels, but a copy's annotations and an event on the bus have one. */
const MAX_LABEL_CHARACTERS = 8 * 1024;

/** The keys of the labels that the selectors in a value name, at any depth. */
export function labelKeysIn(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([field, inner]) => {
    if (inner === undefined) return [];
    if (field === 'matchLabels') return Object.keys(inner);
    if (field === 'matchExpressions') return inner.map(({ key }: { key: string }) => key);
    return Object.hasOwn(oamLabels, field) ? oamLabels[field as keyof typeof oamLabels] : labelKeysIn(inner);
  });
}

function isOverLimit(labels: Record<string, string>): boolean {
  let characters = 0;
  for (const key in labels) characters += key.length + (labels[key]?.length ?? 0);
  return characters > MAX_LABEL_CHARACTERS;
}

/** Past the limit, only the labels with the `wanted` keys are kept. Under it, the very same policy is returned. */
export function withinLabelLimit(policy: PolicyInput, wanted: () => string[]): PolicyInput {
  if (policy.labelKeys || !policy.labels || !isOverLimit(policy.labels)) return policy;
  const labelKeys = [...new Set(wanted())].sort();
  const labels = Object.fromEntries(Object.entries(policy.labels).filter(([key]) => labelKeys.includes(key)));
  return { ...policy, labels, labelKeys };
}

/** Guarantee 3. A label that was left out is not known to be absent, so no selector that names it can be judged. */
export const canJudge = ({ labelKeys }: PolicyInput, selectors: unknown): boolean =>
  !labelKeys || labelKeysIn(selectors).every((key) => labelKeys.includes(key));
