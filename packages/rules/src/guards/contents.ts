import { formatObject } from '@kascade/api';
import { edgesOf, none, type ReasonedStep, type Verdict } from '../case.ts';
import { because } from '../reasons.ts';
import { keep, leave, type Removal } from '../staying.ts';

/** Guarantee 8. A Namespace or a CRD stays if it holds a copy that stays. */
export function protectContents(removal: Removal): ReasonedStep | undefined {
  const { facts, cause } = removal;
  const contents = edgesOf(facts, 'contains');
  // A source gets its deletionTimestamp a moment after its container does.
  const live = contents.find(({ state, together }) => state === 'live' && !(together && facts.source?.deletedAt));
  const isFinal = cause === 'source-deleted' || cause === 'set-deleted';
  const kept = contents.find(({ retained }) => retained) ?? (isFinal ? live : undefined);
  if (kept) return keep(removal, 'retained', because('holds-kept-copy', cause, formatObject(kept.object)));
  return live && leave(removal, because('holds-live-copy', cause, formatObject(live.object)));
}

/** Guarantee 8. Each copy in it goes first, by its own policy. The container's approval stands meanwhile. */
export function awaitContents({ facts, cause }: Removal): Verdict | undefined {
  const [first] = edgesOf(facts, 'contains');
  return first && { step: none(because('awaits-contents', cause, formatObject(first.object))) };
}
