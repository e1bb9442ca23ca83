import { digest } from '@kascade/api';
import { isFields, type KubeObject } from '@kascade/kube';

/** Some operators write a generation as text. Zero or less says that none was observed yet, on any cluster. */
const isGeneration = (value: unknown): value is number | string =>
  (typeof value === 'number' || typeof value === 'string') && /^[1-9]\d*$/.test(String(value));

type Replacer = (observed: number, asText: boolean) => unknown;

function inHolder(holder: unknown, replace: Replacer): unknown {
  if (!isFields(holder) || !isGeneration(holder.observedGeneration)) return holder;
  const observed = holder.observedGeneration;
  return { ...holder, observedGeneration: replace(Number(observed), typeof observed === 'string') };
}

/** At any depth, since a Gateway or a route has conditions for each listener or parent. */
function inConditions(value: unknown, replace: Replacer): unknown {
  if (Array.isArray(value)) return value.map((item) => inConditions(item, replace));
  if (!isFields(value)) return value;
  const entries = Object.entries(value).map(([key, child]) =>
    key === 'conditions' && Array.isArray(child)
      ? [key, child.map((condition) => inHolder(condition, replace))]
      : [key, inConditions(child, replace)],
  );
  return Object.fromEntries(entries);
}

/** Replaces `observedGeneration` in a status and in its conditions. */
const withObservedGenerations = (status: unknown, replace: Replacer): unknown =>
  inHolder(inConditions(status, replace), replace);

/** The same for a source and its copy if both report the same of their own generation, whatever its number. */
export function statusDigestOf({ status, metadata: { generation } }: KubeObject): string | undefined {
  if (!isFields(status) || Object.keys(status).length === 0) return undefined;
  return digest(generation ? withObservedGenerations(status, (it) => Math.sign(it - generation)) : status, 8);
}

/** The last generation before the present one that the source was told of. */
function earlierGenerationOf({ status, metadata: { generation = 1 } }: KubeObject): number {
  let earlier: number | undefined;
  withObservedGenerations(status, (observed) => {
    if (observed < generation) earlier = Math.max(earlier ?? 0, observed);
  });
  return earlier ?? generation - 1;
}

/**
 * The copy's status in the source's terms. A part of it gets `generation`, the source's, only if the copy has the source's
 * content and that part describes the copy as it is now. Any other part gets an earlier one, so `kubectl wait` waits.
 */
export function statusForSource(
  copy: KubeObject,
  source: KubeObject,
  { generation, inSync }: { generation: number | undefined; inSync: boolean },
): unknown {
  if (!generation) return copy.status;
  const earlier = earlierGenerationOf(source);
  return withObservedGenerations(copy.status, (observed, asText) => {
    const isCurrent = inSync && observed >= (copy.metadata.generation ?? 0);
    const translated = isCurrent ? generation : earlier;
    return asText ? String(translated) : translated;
  });
}
