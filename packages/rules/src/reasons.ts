import type { ReasonCode, RemovalCause } from '@kascade/api';

/** How an object stands. JSON output and metrics call it its standing. */
export type SyncStatus =
  /** Nothing of Kascade's. */
  | 'unmanaged'
  | 'synced'
  /** To be created or updated. */
  | 'pending'
  /** It cannot get a copy until a person acts. */
  | 'conflict'
  | 'held'
  | 'deleting'
  /** Its copy is in its grace period. */
  | 'scheduled'
  | 'stray'
  | 'retained'
  /** It has a copy, and its source cannot be seen. */
  | 'hidden';

const causes: Record<RemovalCause, string> = {
  'source-deleted': 'the source was deleted',
  deselected: 'the source is no longer selected',
  excluded: 'the set excludes the source',
  'made-by-cluster': 'the source is not selected, since every cluster makes its own',
  'made-by-owner': 'the source is not selected, since its controlling owner is copied and makes its own',
  'owner-unseen': 'the source is not selected while its controlling owner cannot be seen',
  unreferenced: 'no primary refers to it any more',
  vanished: 'the source has vanished',
  hidden: 'the source cannot be seen',
  'kind-deleted': "the source's CRD is being deleted",
  'set-deleted': 'the set is being deleted',
  dropped: 'its kind is in no set any more',
};

/** Each reason's sync status, and its words. CAUSE and DETAIL are filled in. */
const reasons: Record<ReasonCode, [SyncStatus, string]> = {
  suspended: ['pending', 'the set is suspended'],
  'kind-missing': ['pending', 'the service cluster does not serve its kind'],
  'version-unserved': ['pending', 'no content is written until both sides serve DETAIL'],

  'in-sync': ['synced', 'DETAIL is in sync'],
  'marks-outdated': ['synced', "the copy's marks are out of date"],
  'content-changed': ['pending', "the source's content has changed"],
  drifted: ['pending', 'the copy has drifted'],
  rebased: ['pending', "the set's entry or the kind's version has changed since the copy was written"],
  remapped: ['pending', 'its mapping gives other content than the copy was written with'],
  'other-kind': ['conflict', 'its entry names another kind than the copy hasDETAIL'],
  'mapping-failed': ['conflict', 'DETAIL'],
  'awaits-mapping': ['pending', 'its mapping has yet to be evaluated'],
  'no-copy': ['pending', 'the source has no copy'],
  'copy-lost': ['pending', 'the copy was deleted from outside, and is made again'],
  'copy-terminating': ['pending', 'the copy is terminating, and is made again once it has gone'],
  'reserved-namespace': ['conflict', 'no copy may go to DETAIL: that namespace is reserved'],
  'system-namespace': ['unmanaged', 'no copy may go to DETAIL: that namespace is reserved'],
  'place-taken': ['conflict', 'DETAIL'],
  adoption: ['conflict', 'DETAIL'],
  unbinding: ['hidden', "its workspace's APIBinding is being deleted, which ends the agent's access to it"],
  returned: ['pending', 'the source is back within the grace period, and gets the same copy'],
  settling: ['pending', 'more objects may be on their way, which would come first'],
  'comes-later': ['pending', 'it waits for the copy of DETAIL'],
  'dependency-unmet': ['conflict', 'DETAIL'],

  hidden: ['hidden', 'CAUSE'],
  'hidden-with-finalizer': [
    'deleting',
    'CAUSE, but the source cannot be seen, and may still have the finalizer: restore access to it, or give it up with kascade retain',
  ],
  'left-as-stray': ['stray', 'CAUSE, so the copy is left as a stray'],
  'not-requested': ['stray', 'CAUSE: DETAIL'],
  retention: ['deleting', 'CAUSE: DETAIL'],
  retained: ['retained', 'the copy is retained'],
  'still-used': ['retained', 'CAUSE, but the copy of a primary still refers to it'],
  'holds-kept-copy': ['deleting', 'CAUSE, but the copy holds that of DETAIL, which stays'],
  'holds-live-copy': ['stray', 'CAUSE, but the copy holds that of DETAIL, which is still selected'],
  'awaits-lists': ['deleting', 'CAUSE, but the copy may still be needed: DETAIL cannot be listed'],
  'awaits-peers': ['pending', 'what comes first is not known: DETAIL cannot be listed'],
  'awaits-primary': ['deleting', 'CAUSE, but a primary that is on its way out may still need the copy'],
  'awaits-contents': ['deleting', 'CAUSE, but the copy holds that of DETAIL, which goes first'],
  'awaits-related': ['deleting', 'DETAIL; its related objects go first'],
  'awaits-finalizer': ['deleting', 'CAUSE, but it still has the finalizer DETAIL'],
  needed: ['deleting', 'CAUSE, but DETAIL depends on it: delete that, or take the depends-on annotation off it'],
  'needed-for-good': ['deleting', 'CAUSE, but the retained copy of DETAIL depends on it'],
  'settling-deletions': ['deleting', 'CAUSE; more deletions may be on their way, which would go first'],
  'goes-later': ['deleting', 'CAUSE; the copy of DETAIL goes first'],
  scheduling: ['deleting', 'CAUSE: DETAIL'],
  scheduled: ['scheduled', 'CAUSE, and the copy goes at DETAIL'],
  'source-may-be-back': [
    'deleting',
    'CAUSE and the grace period is over, but a source may be there that cannot be seen',
  ],
  'needs-approval': ['deleting', 'CAUSE'],
  deletion: ['deleting', 'CAUSE: DETAIL'],
  terminating: ['deleting', 'CAUSE, and the copy is terminating'],
  release: ['deleting', 'CAUSE, and it has no copy'],
  'hold-ended': ['deleting', 'CAUSE'],
  inheritance: ['deleting', "CAUSE, and api-syncagent's finalizer on it becomes this agent's"],
  'nothing-to-remove': ['unmanaged', 'CAUSE, and it has no copy'],

  'send-back': ['pending', 'a primary refers to it'],
  'not-sent-back': ['conflict', 'DETAIL'],
  'stays-on-source': ['unmanaged', 'DETAIL'],
  withdrawal: ['deleting', 'no primary refers to it any more'],
};

/** What every step carries. */
export interface Reason {
  code: ReasonCode;
  cause?: RemovalCause;
  reason: string;
}

/** `detail` is a setting, or a neighbour, in words. */
export function because(code: ReasonCode, cause?: RemovalCause, detail = ''): Reason {
  const reason = reasons[code][1].replace(/CAUSE|DETAIL/g, (part) =>
    part === 'CAUSE' && cause ? causes[cause] : detail,
  );
  return { code, cause, reason };
}

export const syncStatusOf = (code: ReasonCode): SyncStatus => reasons[code][0];
