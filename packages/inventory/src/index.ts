export { Catalog, kindsInSpec, type SetEntry } from './join/catalog.ts';
export { Inventory } from './join/inventory.ts';
export { Multimap } from './join/multimap.ts';
export { mayReferTo } from './join/relations.ts';
export { setOf } from './join/set-of.ts';
export type { Shelf } from './join/shelf.ts';
export { sightOf } from './join/sight.ts';
export { uses } from './join/users.ts';
export { type View, viewOf } from './join/view.ts';
export { type Content, contentToWrite, ownedDigestOf } from './objects/content.ts';
export { bindingKind, describeBinding } from './objects/describe-binding.ts';
export { describeServiceObject } from './objects/describe-copy.ts';
export { describeSource, ownFinalizers } from './objects/describe-source.ts';
export { allocationsOf, generatedPaths } from './objects/generated.ts';
export {
  asPatch,
  carries,
  holdEntries,
  joinEntries,
  linkEntries,
  MARKS_MANAGER,
  type MarkEntries,
  markEntries,
} from './objects/marks.ts';
export { CONTENT_MANAGER, entriesOf, fieldSetOf, ownedPart, SYNCAGENT_MANAGER } from './objects/ownership.ts';
export { valueAt, withField } from './objects/paths.ts';
export { statusForSource } from './objects/status.ts';
export { connectSides, definitionOf, type Sides } from './track/sides.ts';
export { configMapKind, Tracker } from './track/tracker.ts';
