export {
  brokenExpressionsOf,
  Catalog,
  copyKindKey,
  isPlain,
  isSetFor,
  recordedCopyKinds,
  type SetEntry,
} from './catalog.ts';
export { possiblePrimaryKinds } from './graph/gaps.ts';
export type { View } from './graph/view.ts';
export { Inventory } from './inventory.ts';
export type { KindStatus } from './kind-status.ts';
export { dispensablePaths, FIRST_DYNAMIC_PORT } from './objects/allocations.ts';
export { authoredContentOf } from './objects/authored.ts';
export { bringsAuthorsChange, emptiesMapOrList, missingFields } from './objects/changes.ts';
export { claimedOwnership } from './objects/claims.ts';
export { type Content, contentToWrite, ownedDigestOf, strip } from './objects/content.ts';
export { bindingKind, describeBinding } from './objects/describe-binding.ts';
export { describeServiceObject } from './objects/describe-copy.ts';
export { describeSource, ownFinalizers } from './objects/describe-source.ts';
export { contentForPut, desiredContent } from './objects/desired.ts';
export { changesOfUpdate, type Difference, differencesOf } from './objects/differences.ts';
export { FieldRecord } from './objects/field-record.ts';
export { allocationsOf } from './objects/generated.ts';
export { originalOf, type Pairing } from './objects/left-to-copy.ts';
export { failureOf } from './objects/mapped.ts';
export {
  asPatch,
  carries,
  holdEntries,
  joinEntries,
  linkEntries,
  MARKS_MANAGER,
  type MarkEntries,
  markEntries,
  readMark,
} from './objects/marks.ts';
export { CONTENT_MANAGER, entriesOf, ownedPart, SYNCAGENT_MANAGER } from './objects/ownership.ts';
export { pointerOf, valueAt, withField } from './objects/paths.ts';
export {
  type Projection,
  projectedContent,
  projectedPlace,
  projectedStatus,
  projectionOf,
} from './objects/projection.ts';
export { recoveredContent } from './objects/recover.ts';
export { entryAt, relatedStatus, returnedContent } from './objects/related-projection.ts';
export { nextRepairs } from './objects/repairs.ts';
export { pendingResize } from './objects/resize.ts';
export { statusForSource } from './objects/status.ts';
export { ADOPTED_UNDER_MUTATION, unmutatedMark } from './objects/unmutated.ts';
export { keepWhole } from './objects/whole.ts';
export { ALL_SHARDS, SHARD_COUNT, shardOf } from './shard.ts';
export { type Sink, serviceSink, sourceSink } from './sink.ts';
export type { Snapshot, Supposition } from './snapshot.ts';
export { type NamespaceRead, readNamespace } from './track/read-namespace.ts';
export { readRetainedKinds, recordRetainedKinds } from './track/retained-kinds.ts';
export { servedTypeOf } from './track/served-version.ts';
export { connectSides, definitionOf, type Sides } from './track/sides.ts';
export { configMapKind, Tracker, type TrackerOptions } from './track/tracker.ts';
export type { WorkingSet } from './working-set/working-set.ts';
