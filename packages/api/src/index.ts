export { basisOf } from './basis.ts';
export { Configuration } from './configuration.ts';
export {
  Budget,
  type CopyKind,
  CopySet,
  CopySetSpec,
  CopySetStatus,
  Counts,
  copySetKind,
  type Relation,
  type Resource,
  type Rule,
} from './copy-set.ts';
export { customResourceDefinitions, structural } from './crds.ts';
export type {
  Action,
  Decision,
  Deletion,
  Fallback,
  Layer,
  OptionSetting,
  Plan,
  Step,
  StepOf,
  Warning,
} from './decision.ts';
export { Settings } from './decision.ts';
export { digest, sameJson } from './digest.ts';
export { Duration, durationMs, GracePeriod } from './durations.ts';
export type { Edge, EdgeOf, Gap, LifeCycle, OwnerReference, RelationRef } from './edge.ts';
export { FAILURES_ANNOTATION, type FailureGroup, parseFailureNote } from './failure-note.ts';
export {
  AGENT_LABEL,
  BUDGET_LABEL,
  DEFAULTS_CONFIG_MAP,
  finalizerOf,
  inheritanceKeyOf,
  linkKeys,
  markKeys,
  orderKeys,
  publisherKeys,
  RETAINED_KIND_PREFIX,
  RETAINED_KINDS_LEASE,
  SET_FINALIZER,
  SPENT_ANNOTATION,
  SYNCAGENT_FINALIZER,
  sourceKeys,
  tenantKeys,
  WATCHER_LABEL,
  WORKSPACE_ANNOTATION,
} from './keys.ts';
export {
  Hold,
  type Marks,
  PolicyInput,
  ReturnMarks,
  Schedule,
  SYNCAGENT_SENT_BACK_PREFIX,
  SyncagentSentBack,
  Use,
} from './marks.ts';
export {
  addressOf,
  formatObject,
  formatPlace,
  groupOf,
  KindRef,
  kindKey,
  ObjectRef,
  objectKey,
  Place,
} from './object-ref.ts';
export {
  type Copy,
  EVENT_FORMAT,
  type Facts,
  type Found,
  MAX_REFERENCES,
  type Mapped,
  type MappingFailure,
  type Observation,
  type Occupant,
  type Offer,
  type Return,
  type Source,
  type Users,
  type Visibility,
} from './observation.ts';
export {
  fold,
  type OptionName,
  type OptionValue,
  optionNames,
  Propagation,
  parseOption,
  valuesOf,
} from './options.ts';
export { type Call, JournalEvent, type Outcome, objectOf, type Result } from './outcome.ts';
export { type CodeAndData, type Coded, coded, type OutcomeCode, resultOfCode, wordsOfCode } from './outcome-codes.ts';
export { ReasonCode, RemovalCause } from './reason.ts';
export { LabelSelector, RuleSelector } from './selectors.ts';
export {
  CUT_OFF_ANNOTATION,
  parseShardSummary,
  type SetFindings,
  type SetSummary,
  type SetTotals,
  type ShardSummary,
  STARTING_ANNOTATION,
  SUMMARY_ANNOTATION,
} from './shard-summary.ts';
export {
  MAX_REQUEST_TARGETS,
  Requested,
  SyncRequestSpec,
  SyncRequestStatus,
  syncRequestKind,
} from './sync-request.ts';
export { formatIssues } from './validation.ts';
