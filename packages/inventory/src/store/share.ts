import { type Copy, type Source, sameJson } from '@kascade/api';

/** A copy repeats much of what its source says. Pointing at the source's equal values saves heap. */
export function shareValues(source: Source, copy: Copy): void {
  if (copy.digest === source.digest) copy.digest = source.digest;
  if (copy.authored === source.authored) copy.authored = source.authored;
  const { labels } = source.policy;
  const { policy } = copy.marks;
  if (labels && policy.labels !== labels && sameJson(policy.labels, labels)) policy.labels = labels;
}
