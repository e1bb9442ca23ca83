import { digest, objectKey } from '@kascade/api';
import { shardOf, type View } from '@kascade/inventory';
import { fateOf } from '@kascade/rules';

/**
 * A SyncRequest's target is stored as `STATE.OBJECT.SHARD`, then `!` if it waits for approval, and `+` if the object was
 * to have a copy. With that, whichever replica serves the shard can tell what has become of it. Older releases wrote
 * no shard, or only `STATE`.
 */
export interface Target {
  state: string;
  object: string;
  shard: number | undefined;
  held: boolean;
  wanted: boolean;
}

type Seen = Pick<View, 'facts' | 'configuration'>;

/** Stands for an object as it is now: with another copy, content or fate, it is no longer what was asked about. */
export function stateOf({ facts, configuration }: Seen): string {
  const { object, source, copy, occupant } = facts;
  return digest([objectKey(object), (copy ?? occupant)?.uid, source?.digest, fateOf(facts, configuration).wanted], 8);
}

export const objectDigestOf = (key: string): string => digest(key, 6);

export const targetOf = (seen: Seen): Target => ({
  state: stateOf(seen),
  object: objectDigestOf(objectKey(seen.facts.object)),
  shard: shardOf(seen.facts.object),
  held: false,
  wanted: fateOf(seen.facts, seen.configuration).wanted,
});

export const formatTarget = ({ state, object, shard, held, wanted }: Target): string =>
  `${state}.${object}.${shard?.toString(16) ?? ''}${held ? '!' : ''}${wanted ? '+' : ''}`;

export function parseTarget(text: string): Target {
  const [state = '', object = '', shard = ''] = text.split(/[.!+]/);
  return {
    state,
    object,
    shard: /^[0-9a-f]{1,2}$/.test(shard) ? Number.parseInt(shard, 16) : undefined,
    held: text.includes('!'),
    wanted: text.endsWith('+'),
  };
}
