import { addressOf, markKeys, Place } from '@kascade/api';
import { asPatch, holdEntries, joinEntries, type MarkEntries } from '@kascade/inventory';
import type { Metadata } from '@kascade/kube';
import { z } from 'zod';
import type { Connection } from '../connection.ts';
import { About } from '../names/about.ts';
import { amend } from './amend.ts';

export const TOO_LATE = 'too late: its copy has been deleted, or is terminating';

/** A copy in the preview of an action. */
export const ShownCopy = About.extend({ set: z.string().optional(), copy: Place, copyUid: z.string() });
export type ShownCopy = z.infer<typeof ShownCopy>;

/** Writes marks on the very copy that was shown. `marksFor` sees it as it is, and may refuse by throwing. */
export async function markCopy(
  { service }: Connection,
  { object, copy, copyUid }: ShownCopy,
  marksFor: (metadata: Metadata) => Partial<MarkEntries>,
): Promise<void> {
  const written = await amend(service, addressOf(object, copy), ({ metadata }) =>
    metadata.uid === copyUid && !metadata.deletionTimestamp ? asPatch(joinEntries(marksFor(metadata))) : undefined,
  );
  if (!written) throw new Error(TOO_LATE);
}

/** Also ends any hold and any grace period. `retainedFrom` keeps Adopt=always from taking the copy straight back for that source. */
export const stateEntries = (state: 'retained' | 'stray', retainedFrom?: string): MarkEntries =>
  joinEntries(holdEntries(), {
    labels: { [markKeys.stateLabel]: state },
    annotations: { [markKeys.retainedFrom]: retainedFrom, [markKeys.schedule]: undefined },
  });
