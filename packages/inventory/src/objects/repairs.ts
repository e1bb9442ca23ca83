import { markKeys } from '@kascade/api';
import type { KubeObject } from '@kascade/kube';
import { z } from 'zod';
import { type Overwritten, overwrittenFields } from './changes.ts';
import type { Content } from './content.ts';
import { clipped } from './depth.ts';
import { readMark } from './marks.ts';

const CONTESTED_AFTER = 3;
/** Repairs that are further apart are no fight. */
const FORGET_MS = 15 * 60_000;
const MAX_NAMED = 3;
const MAX_LENGTH = 2000;

/** The repairs of a copy in a row. It is a mark, since any executor may make the next one. */
const Repairs = z.object({ count: z.int(), at: z.iso.datetime(), contested: z.string().max(MAX_LENGTH).optional() });
type Repairs = z.infer<typeof Repairs>;

export const repairsOn = ({ metadata }: KubeObject): Repairs | undefined =>
  readMark(Repairs, metadata.annotations?.[markKeys.repairs]);

function describeContest(fields: Overwritten[]): string {
  const named = fields.slice(0, MAX_NAMED);
  const contests = named.map(({ pointer, manager }) =>
    manager
      ? `${pointer} is contested by ${manager}`
      : `${pointer} is contested: a controller or the server removes it`,
  );
  const more = fields.length > named.length ? ` (and ${fields.length - named.length} more fields)` : '';
  const setting = `ignoreDifferences: {jsonPointers: [${named.map(({ pointer }) => pointer).join(', ')}]}`;
  return `${contests.join('; ')}${more}. To end the repairs, give the set's entry ${setting}`.slice(0, MAX_LENGTH);
}

/** The mark for a copy that is about to get this content back. Undefined if none of it was overwritten. */
export function nextRepairs(content: Content, copy: KubeObject, now: Date): Repairs | undefined {
  const fields = overwrittenFields(content, clipped(copy));
  if (fields.length === 0) return undefined;
  const earlier = repairsOn(copy);
  const count = earlier && now.getTime() - Date.parse(earlier.at) < FORGET_MS ? earlier.count + 1 : 1;
  return { count, at: now.toISOString(), contested: count >= CONTESTED_AFTER ? describeContest(fields) : undefined };
}
