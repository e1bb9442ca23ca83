import { type Facts, formatObject, type RemovalCause } from '@kascade/api';
import { edgesOf, none, type Verdict } from '../case.ts';
import { awaitLists } from '../guards/lists.ts';
import { because } from '../reasons.ts';
import { parseDependsOn } from './depends-on.ts';

/** kubectl sends a file's objects one by one. A burst has settled once it has paused this long, or gone on too long. */
export const SETTLE_MS = 2000;
const MAX_SETTLE_MS = 30_000;

export function awaitBurst({ burst, now = '' }: Facts, cause?: RemovalCause): Verdict | undefined {
  if (!burst) return undefined;
  const settledAt = Math.min(Date.parse(burst.latest) + SETTLE_MS, Date.parse(burst.joined) + MAX_SETTLE_MS);
  if (Date.parse(now) >= settledAt) return undefined;
  return {
    step: none(because(cause ? 'settling-deletions' : 'settling', cause)),
    recheckAt: new Date(settledAt).toISOString(),
  };
}

/** Waits for those whose wave or kind comes first. */
export function awaitTurn(facts: Facts, cause?: RemovalCause): Verdict | undefined {
  const [ahead] = edgesOf(facts, 'behind');
  return ahead && { step: none(because(cause ? 'goes-later' : 'comes-later', cause, formatObject(ahead.object))) };
}

function blocked(reason: string, detail: string): Verdict {
  const why = because('dependency-unmet', undefined, detail);
  return { step: none(why), warning: { reason, message: why.reason } };
}

function awaitDependencies(facts: Facts): Verdict | undefined {
  const { unreadable } = parseDependsOn(facts.source?.order?.dependsOn);
  if (unreadable) return blocked('UnreadableDependency', `its depends-on annotation cannot be read: ${unreadable}`);
  const lacking = edgesOf(facts, 'depends-on').filter(({ found }) => found === 'source' || found === 'nothing');
  const inCycle = lacking.find(({ ring }) => ring);
  if (inCycle) return blocked('DependencyCycle', `it and ${formatObject(inCycle.object)} depend on each other`);
  const absent = lacking.find(({ found }) => found === 'nothing');
  if (absent)
    return blocked('DependencyMissing', `it depends on ${formatObject(absent.object)}, which is not on the source`);
  return lacking[0] && { step: none(because('comes-later', undefined, formatObject(lacking[0].object))) };
}

export const lacksDependency = (facts: Facts): boolean => awaitDependencies(facts) !== undefined;

/** What keeps a new copy waiting under `order: dependency`, if anything. */
export function awaitCreation(facts: Facts): Verdict | undefined {
  if (!facts.burst) return undefined;
  const unlisted = awaitLists(facts, undefined);
  return awaitBurst(facts) ?? (unlisted && { step: unlisted }) ?? awaitDependencies(facts) ?? awaitTurn(facts);
}
