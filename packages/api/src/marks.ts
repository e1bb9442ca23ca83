import { z } from 'zod';
import { ObjectRef } from './object-ref.ts';
import { Propagation } from './options.ts';
import { RemovalCause } from './reason.ts';
import { LabelSelector } from './selectors.ts';

/** What policy reads of a source: its labels, and four annotations as written. */
export const PolicyInput = z.object({
  labels: z.record(z.string(), z.string()).optional(),
  /** Set if there were too many labels to keep: the keys that were looked for. Of any other key, nothing is known. */
  labelKeys: z.array(z.string()).optional(),
  propagation: z.string().optional(),
  syncOptions: z.string().optional(),
  argoSyncOptions: z.string().optional(),
  gracePeriod: z.string().optional(),
});
export type PolicyInput = z.infer<typeof PolicyInput>;

/** Source-origin related objects that a primary's copy refers to: by name, by selector, or by both. */
export const Use = z.object({
  kind: z.string(),
  /** The field path that gave the name. */
  reference: z.string().optional(),
  selector: LabelSelector.optional(),
  name: z.string().optional(),
  /** Stands for the names past the limit. It copies nothing, and keeps whatever has a copy. */
  overflow: z.boolean().optional(),
  /** The source no longer yields it, and not by its author's doing: the entry was edited, or the field has moved. */
  outlived: z.boolean().optional(),

  // Where its entry has a mapping:
  /** The entry's name, and the digest of how it finds objects. */
  entry: z.string().optional(),
  locator: z.string().optional(),
  /** On the source side. */
  namespace: z.string().optional(),
  /** Where the copy goes. Without `name` it keeps its own, unless `rewrite`, a digest of the rule, gives it another. */
  to: z.object({ namespace: z.string(), name: z.string().optional(), rewrite: z.string().optional() }).optional(),
});
export type Use = z.infer<typeof Use>;

export const Hold = z.object({
  /** What an approval must repeat. It stands for this copy, this step and, for an update, this content. */
  id: z.string(),
  step: z.enum(['prune', 'delete', 'replace', 'recreate', 'adopt']),
  reason: z.string(),
  /** Set if the step deletes the copy. */
  propagation: Propagation.optional(),
  /** When it was placed. The executor adds it, so no plan has it. */
  since: z.string().optional(),
  /** The set's deletion budget is among the causes. */
  budget: z.boolean().optional(),
  /** For `adopt`, where the held object has no link yet: who would take it, and for which source. */
  claimant: z.object({ agent: z.string(), object: ObjectRef }).optional(),
});
export type Hold = z.infer<typeof Hold>;

/** The order to delete a copy at the end of its grace period. It holds all that its source could no longer tell by then. */
export const Schedule = z.object({
  at: z.iso.datetime(),
  since: z.iso.datetime(),
  step: z.enum(['prune', 'delete']),
  cause: RemovalCause,
  propagation: Propagation,
  /** The id of the hold that was approved before it was scheduled. */
  approval: z.string().optional(),
  /** The copy's own, so that the mark orders nothing on an object that is made from its manifest. */
  uid: z.string(),
  sourceUid: z.string().optional(),
  /** The source's deletionTimestamp. An approval or another finalizer can put `since` long after it. */
  sourceDeletedAt: z.string().optional(),
  workspacePath: z.string().optional(),
});
export type Schedule = z.infer<typeof Schedule>;

/** What Kascade records on a copy, beside its link and its digest. */
export const Marks = z.object({
  set: z.string(),
  /** Remembered so that it still holds once the source has vanished. */
  policy: PolicyInput,
  uses: z.array(Use).optional(),
  /** It was copied for a primary's sake, not for its own. */
  related: z.boolean().optional(),
  /** The kinds of the primaries that refer to it, which still count while they cannot be seen. */
  keptFor: z.array(z.string()).optional(),
  state: z.enum(['retained', 'stray', 'scheduled']).optional(),
  /** It is retained, and lost its ownerReferences when its set let go of its kind. */
  leftOwners: z.boolean().optional(),
  /** Set while the state is `scheduled`. */
  schedule: Schedule.optional(),
});
export type Marks = z.infer<typeof Marks>;

/** What Kascade records on a service-origin object that it sent back to the source side. */
export const ReturnMarks = z.object({
  set: z.string(),
  primary: ObjectRef,
  cleanup: z.boolean(),
  /** The digest of the entry of `related` that asked for it. */
  entry: z.string().optional(),
  /** Its entry has put it into another namespace than its primary's. */
  apart: z.boolean().optional(),
  /** The digest of what was sent, where a mapping made that. */
  content: z.string().optional(),
});
export type ReturnMarks = z.infer<typeof ReturnMarks>;

/** api-syncagent leaves no mark on what it sends back. It lists that on the primary's source, under keys with this prefix. */
export const SYNCAGENT_SENT_BACK_PREFIX = 'related-resources.syncagent.kcp.io/';
export const SyncagentSentBack = z.object({ namespace: z.string().default(''), name: z.string() });
