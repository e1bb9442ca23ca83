import type { PolicyInput } from '@kascade/api';
import { labelKeysIn, type Subject, withinLabelLimit } from '@kascade/rules';
import type { Catalog } from '../catalog.ts';

/**
 * A source and its copy as they go into events and marks: where there are too many labels, with only those that some
 * set names. The store keeps them all, so a set that comes to name another finds it there.
 */
export function withBoundedLabels(subject: Subject, { sets }: Catalog): Subject {
  const bounded = (policy: PolicyInput) => withinLabelLimit(policy, () => labelKeysIn(sets.map(({ spec }) => spec)));
  const { source, copy } = subject;
  const ofSource = source && bounded(source.policy);
  const ofCopy = copy && bounded(copy.marks.policy);
  if (ofSource === source?.policy && ofCopy === copy?.marks.policy) return subject;
  return {
    ...subject,
    source: source && ofSource && { ...source, policy: ofSource },
    copy: copy && ofCopy && { ...copy, marks: { ...copy.marks, policy: ofCopy } },
  };
}
