import { digest, objectKey } from '@kascade/api';
import type { View } from '@kascade/inventory';
import { fateOf } from '@kascade/rules';

/**
 * A SyncRequest's target is stored as `STATE.OBJECT`, and a `+` if the object was to have a copy. With that, any
 * replica can tell what has become of it. A target that is only `STATE` is read too.
 */
export interface Target {
  state: string;
  object: string | undefined;
  wanted: boolean;
}

type Seen = Pick<View, 'facts' | 'configuration'>;

/** Stands for an object as it is now: with another copy, content or fate, it is no longer what was asked about. */
export function stateOf({ facts, configuration }: Seen): string {
  const { object, source, copy, occupant } = facts;
  return digest([objectKey(object), (copy ?? occupant)?.uid, source?.digest, fateOf(facts, configuration).wanted], 8);
}

export const objectDigestOf = (key: string): string => digest(key, 6);

export function formatTarget(seen: Seen): string {
  const { wanted } = fateOf(seen.facts, seen.configuration);
  return `${stateOf(seen)}.${objectDigestOf(objectKey(seen.facts.object))}${wanted ? '+' : ''}`;
}

export function parseTarget(text: string): Target {
  const [state = '', object] = text.split(/[.+]/);
  return { state, object, wanted: text.endsWith('+') };
}
