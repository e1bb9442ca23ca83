import { markKeys } from '@kascade/api';
import { LOAD_USER, type Request } from './evidence.ts';
import { policies } from './terms.ts';

export const approvalIn = ({ user, body }: Request): string | undefined =>
  (user === LOAD_USER && body?.metadata?.annotations?.[markKeys.approved]) || undefined;

/** A hold, as the agent wrote it on the copy. */
interface WrittenHold {
  id: string;
  propagation?: string;
  budget?: boolean;
  at: number;
}

function holdIn({ body, received }: Request): WrittenHold | [] {
  const mark = body?.metadata?.annotations?.[markKeys.hold];
  return mark ? { ...JSON.parse(mark), at: received } : [];
}

/**
 * Whether the load had approved this DELETE, by the id of a hold that `fits`, that was on this very copy, and that
 * named this propagation. After an outage, an id that no audited hold has gets the benefit of the doubt.
 */
export function wasApproved(
  request: Request,
  earlier: Request[],
  outages: number[],
  fits: (hold: WrittenHold) => boolean,
): boolean {
  const madeAt = earlier.findLast(({ code }) => code === 201)?.received ?? 0;
  const ofThisCopy = earlier.filter(({ received }) => received >= madeAt);
  const holds = earlier.flatMap(holdIn);
  const allows = (hold: WrittenHold) =>
    hold.at >= madeAt && policies[hold.propagation ?? ''] === request.body?.propagationPolicy && fits(hold);

  return ofThisCopy.some((approval) => {
    const id = approvalIn(approval);
    const named = holds.filter((hold) => hold.id === id);
    const mayBeUnaudited = outages.some((at) => madeAt < at && at < approval.received);
    return id !== undefined && (named.length > 0 ? named.some(allows) : mayBeUnaudited);
  });
}
