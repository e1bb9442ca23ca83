export type { Snapshot } from '@kascade/inventory';
export { type AnswerProposal, proposeAnswer } from './actions/answer.ts';
export { approve, previewApprove } from './actions/approve.ts';
export { DetachReport, detach } from './actions/detach.ts';
export type { Attempted } from './actions/each-shown.ts';
export { Purge, previewPurge, purge } from './actions/purge.ts';
export { isLost, previewRestore, Restoration } from './actions/restore/preview.ts';
export { restore } from './actions/restore/restore.ts';
export { previewRetain, Retention, retain } from './actions/retain.ts';
export { followSync, previewSync, StartedSync, SyncPreview, SyncReport, startSync } from './actions/sync.ts';
export { syncProgress } from './actions/sync-progress.ts';
export { type Connection, connect } from './connection.ts';
export { Dependent } from './forecast/dependents.ts';
export { type Fate, fateOfExplained } from './forecast/fates.ts';
export { Effect, effects, Forecast } from './forecast/forecast.ts';
export { LiveSnapshot } from './live-snapshot.ts';
export { About } from './names/about.ts';
export { ObjectName, resolveObject } from './names/object-name.ts';
export { Narrowing } from './narrowing.ts';
export { listBudgetLeases } from './reports/budgets.ts';
export { SlowDeletion } from './reports/deletions.ts';
export { DiffReport, DiffRequest, diff, FieldDiff, ObjectDiff } from './reports/diff.ts';
export { Explanation, explain, explanationOf } from './reports/explain.ts';
export { Held } from './reports/holds.ts';
export { Answer, answersTo, type InboxItem, inboxItemOf, mostUrgentFirst } from './reports/inbox.ts';
export {
  type ObjectRow,
  type ObjectStatus,
  objectRowOf,
  unnamedFailures,
  withFailures,
} from './reports/object-rows.ts';
export { facetsOf, filterRows, ObjectFilters } from './reports/object-search.ts';
export { PlanReport, PlanRequest, plan } from './reports/plan.ts';
export { Scheduled } from './reports/scheduled.ts';
export {
  countWatchers,
  Noted,
  needsAttention,
  SetReport,
  StatusReport,
  StatusRequest,
  setReportsOf,
  status,
} from './reports/status.ts';
export { requireSet, requireView } from './survey.ts';
export { surveyTarget, Target } from './target.ts';
