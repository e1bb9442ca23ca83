import { z } from 'zod';

/** Why an object should have no copy, or no copy of its set's any more. */
export const RemovalCause = z.enum([
  'source-deleted',
  'deselected',
  'excluded',
  'made-by-cluster',
  'made-by-owner',
  'owner-unseen',
  'unreferenced',
  'vanished',
  'hidden',
  'kind-deleted',
  'set-deleted',
  'dropped',
]);
export type RemovalCause = z.infer<typeof RemovalCause>;

/** Why policy chose a step. Journals store these: never rename one. packages/rules/src/reasons.ts has their words. */
export const ReasonCode = z.enum([
  'suspended',
  'kind-missing',
  'version-unserved',

  'in-sync',
  'marks-outdated',
  'content-changed',
  'drifted',
  'rebased',
  'no-copy',
  'copy-lost',
  'copy-terminating',
  'reserved-namespace',
  'system-namespace',
  'place-taken',
  'adoption',
  'unbinding',

  'hidden',
  'hidden-with-finalizer',
  'left-as-stray',
  'not-requested',
  'retention',
  'retained',
  'still-used',
  'holds-kept-copy',
  'holds-live-copy',
  'awaits-lists',
  'awaits-primary',
  'awaits-contents',
  'awaits-related',
  'needs-approval',
  'deletion',
  'terminating',
  'release',
  'hold-ended',
  'nothing-to-remove',

  'send-back',
  'not-sent-back',
  'stays-on-source',
  'withdrawal',
]);
export type ReasonCode = z.infer<typeof ReasonCode>;
