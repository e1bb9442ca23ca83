import { z } from 'zod';
import { Edge, Gap, OwnerReference, RelationRef } from './edge.ts';
import { Hold, Marks, PolicyInput, ReturnMarks, Use } from './marks.ts';
import { KindRef, ObjectRef, Place } from './object-ref.ts';
import { Requested } from './sync-request.ts';

/** A reference is followed to this many names. */
export const MAX_REFERENCES = 100;

const identity = {
  uid: z.string(),
  resourceVersion: z.string(),
  /** The deletionTimestamp: the only thing that says "deleted". */
  deletedAt: z.string().optional(),
  finalizers: z.array(z.string()).optional(),
  /** Absent when the status is absent or empty. */
  statusDigest: z.string().optional(),
  /** The names found at the field paths that related objects are referred to by. */
  references: z.record(z.string(), z.array(z.string())).optional(),
  /** The paths that have more names than `references` holds. */
  overflow: z.array(z.string()).optional(),
  /** Its annotations for the order, as written. */
  order: z.object({ wave: z.string().optional(), dependsOn: z.string().optional() }).optional(),
};

/** What Kascade knows of an object on the source side. Never its content. */
export const Source = z.object({
  ...identity,
  /** It carries this agent's finalizer. */
  protected: z.boolean(),
  /** Of its content with all that was filled in. */
  digest: z.string(),
  /** The digest of what its author wrote. */
  authored: z.string().optional(),
  policy: PolicyInput,
  /** A Service that pins an address or a port, which no dry run can check. */
  pinned: z.boolean().optional(),
  controlledBy: OwnerReference.optional(),
  /** Set if this agent sent the object back from the service cluster. */
  returned: ReturnMarks.optional(),
  /** The `digest` that it had when it was sent back, if its server did not store just what a mapping gave. */
  stored: z.string().optional(),
  /** The other agent that sent it back. */
  returnedByOther: z.string().optional(),
});
export type Source = z.infer<typeof Source>;

const serviceObject = {
  ...identity,
  place: Place,
  hold: Hold.optional(),
  /** The id of the hold that an operator approved. */
  approved: z.string().optional(),
  /** A Namespace that was made to hold copies. */
  holdsCopies: z.boolean().optional(),
};

/** What Kascade knows of an object that is linked to this agent. */
export const Copy = z.object({
  ...serviceObject,
  marks: Marks,
  /** The digest of the source's content when it was last written. Absent just after an adoption. */
  digest: z.string().optional(),
  /** Someone has changed or removed a field that Kascade wrote. */
  drifted: z.boolean(),
  /** Which fields it keeps losing, and to whom, if its last repairs were many. */
  contested: z.string().optional(),
  /** The source's `authored` when it was last written. Absent if a release before that field wrote it. */
  authored: z.string().optional(),
  /** The `content` of what its mapping gave when it was last written. */
  mapped: z.string().optional(),
  /** On which basis its digests were taken: see `basisOf`. */
  basis: z.string().optional(),
  /** The UID of the source that an operator retained it from. */
  retainedFrom: z.string().optional(),
  owners: z.array(OwnerReference).optional(),
});
export type Copy = z.infer<typeof Copy>;

/** An object that stands in the way of a new copy. */
export const Occupant = z.object({
  ...serviceObject,
  /** Whose copy it is, if anyone's. */
  link: z
    .object({
      agent: z.string(),
      /** Made by api-syncagent, not by Kascade. */
      legacy: z.boolean(),
      /** By key: the kind of its source, if that is another than the observed object's. */
      kind: z.string().optional(),
      workspace: z.string(),
      namespace: z.string(),
      name: z.string(),
    })
    .optional(),
});
export type Occupant = z.infer<typeof Occupant>;

export const MappingFailure = z.object({
  /** Which expression failed, and in which way. */
  summary: z.string(),
  /** It exceeds a limit, so nobody should evaluate it again just to learn more. */
  costly: z.boolean().optional(),
  /** Also why. That may quote the object, so no Observation has it. */
  detail: z.string().optional(),
});
export type MappingFailure = z.infer<typeof MappingFailure>;

/** What the mapping of its entry makes of a source. */
export const Mapped = z.object({
  /** The kind that its copy should have, if not its own. */
  as: KindRef.optional(),
  /** Where a new copy goes. Absent while it has one of that kind. */
  place: Place.optional(),
  /** The entry itself names the namespace of that place, so that no tenant chose it. */
  spelledOut: z.boolean().optional(),
  /** The digest of what the copy should hold, where that need not be what the author wrote. */
  content: z.string().optional(),
  /** Stands in for the copy's `statusDigest`, where steps change the status. It is empty for no status. */
  status: z.string().optional(),
  /** Why it has no place, or no content. */
  failure: MappingFailure.optional(),
  statusFailure: MappingFailure.optional(),
  /** It has yet to be evaluated on the object as that is now. */
  waiting: z.boolean().optional(),
  /** Set for a related object. */
  relation: RelationRef.optional(),
  /** For a related object: the basis under its entry. See `basisOf`. */
  basis: z.string().optional(),
  /** For a related object under `syncStatus`: the `statusDigest` that its copy should have, which is empty for none. */
  copyStatus: z.string().optional(),
});
export type Mapped = z.infer<typeof Mapped>;

/** What the entries of `related` that have a mapping find for a primary. */
export const Found = z.object({
  /** The entries that gave an answer, by {@link Use.locator}. Of any other, nothing is known. */
  locators: z.array(z.string()),
  uses: z.array(Use),
  /** Why one of the others gave none. */
  failure: MappingFailure.optional(),
  /** They have yet to be evaluated for the copy that is about to be written. */
  waiting: z.boolean().optional(),
});
export type Found = z.infer<typeof Found>;

/** The primaries that refer to a source-origin related object. */
export const Users = z.object({
  live: z.int(),
  /** On their way out, with a copy that is still there. */
  leaving: z.int(),
  /** In their grace period. */
  scheduled: z.int().optional(),
  /** Their copies stay without them: retained, or stray. */
  kept: z.int(),
  /** The kinds of them all, sorted. */
  kinds: z.array(z.string()).optional(),
  /** In place of `kinds`, in an Observation that has no edges: the kinds of those that are retained. */
  retainedKinds: z.array(z.string()).optional(),
  /** A few of the live ones. */
  sample: z.array(ObjectRef),
});
export type Users = z.infer<typeof Users>;

/** The facts about a service-origin related object, whose "source" is the object that was sent back. */
export const Return = z.object({
  /** Some primary still has a claim on it. */
  inUse: z.boolean(),
  /** The object on the service cluster that a live primary asks for. */
  offer: z
    .object({
      place: Place,
      uid: z.string(),
      digest: z.string(),
      /** The primary's copy owns it, or the set's selector matches it. */
      permitted: z.boolean(),
      primaryUid: z.string(),
      marks: ReturnMarks,
      /** The executor follows its owners. They must lead to no other tenant's copy, or to one of this tenant's. */
      owners: z.enum(['no-other', 'own']).optional(),
      /** Other tenants could name it too. Unless an owner tells whose it is, it stays that of the first who gets it. */
      exclusive: z.boolean().optional(),
      relation: RelationRef.optional(),
      /** Under `syncStatus`: the `statusDigest` that it should get, which is empty for none. */
      status: z.string().optional(),
      /** Why its mapping gives no content. */
      failure: z.string().optional(),
    })
    .optional(),
  /** Other originals would be sent back under this name too. */
  ambiguous: z.boolean().optional(),
});
export type Return = z.infer<typeof Return>;
export type Offer = NonNullable<Return['offer']>;

/** How much of a kind the agent sees in a workspace, or on a plain source. */
export const Visibility = z.enum([
  /** Only here does a source's absence mean that it is gone. */
  'whole',
  /** A claim is narrowed by label. */
  'partial',
  /** The claim is not accepted, or the kind has left the APIExport. */
  'unclaimed',
  /** No endpoint has the workspace. */
  'unbound',
  /** A plain source serves the kind in no version. */
  'unserved',
]);
export type Visibility = z.infer<typeof Visibility>;

/** Every input of a Decision, but for the configuration. */
export const Facts = z.object({
  object: ObjectRef,
  /** By the watcher's clock. Observations that lack it have no `edges` and `gaps` either, only their summaries. */
  now: z.iso.datetime().optional(),
  /** For a side that does not serve the set's version of the kind: the version that it is seen in instead. */
  servedAs: z.object({ source: z.string().optional(), service: z.string().optional() }).optional(),
  /** The service cluster serves the kind in no version. */
  kindMissing: z.boolean().optional(),
  /** On kcp: the workspace's path, and the endpoint that serves it. */
  workspacePath: z.string().optional(),
  endpoint: z.string().optional(),
  /** The labels of the source's Namespace that some set selects on. Absent if it is not seen. */
  namespaceLabels: z.record(z.string(), z.string()).optional(),
  source: Source.optional(),
  /**
   * The source's controlling owner, if its kind is in a set. `copied`: a set selects it, or it has a copy.
   * `unseen`: the watches do not show it, which they may yet do.
   */
  controller: z.enum(['copied', 'unseen']).optional(),
  /** The source is not shown, and need not be gone: its kind, its workspace or the claim on it is missing. */
  hidden: z.boolean().optional(),
  /** Set with `hidden`. */
  visibility: Visibility.optional(),
  /** For an object of a claimed kind: the deletionTimestamp of its workspace's APIBinding. */
  unbindingSince: z.string().optional(),
  /** The source is gone without a deletionTimestamp, because its DELETE was under way when its finalizer was added. */
  outrun: z.boolean().optional(),
  /** The source's CRD is being deleted. */
  kindTerminating: z.boolean().optional(),
  copy: Copy.optional(),
  /** The copy went, and not by a step of Kascade's. */
  copyLost: z.boolean().optional(),
  /** While a source has no copy: what its last one used. */
  formerUses: z.array(Use).optional(),
  occupant: Occupant.optional(),
  /** Absent where the source is copied as it is, under the set's `naming`. */
  mapped: Mapped.optional(),
  found: Found.optional(),
  /**
   * Under a mapping: a place where a copy would be at another tenant's disposal. Either this object's copy refers to
   * that place and theirs is there, or it would go there and a copy of theirs refers to it.
   */
  sharedPlace: Place.optional(),
  edges: z.array(Edge).optional(),
  gaps: z.array(Gap).optional(),
  /** Under `order: dependency`: when it began to come or to go, and when the last other of its tenant did. */
  burst: z.object({ joined: z.iso.datetime(), latest: z.iso.datetime() }).optional(),
  request: Requested.extend({ name: z.string(), uid: z.string().optional() }).optional(),
  budgetExhausted: z.boolean().optional(),

  // Summaries of the edges, for the executor and for readers. Policy draws its own.
  users: Users.optional(),
  return: Return.optional(),
  /** Related objects must be dealt with before this source is released. */
  awaitsRelated: z.boolean().optional(),
});
export type Facts = z.infer<typeof Facts>;

export const EVENT_FORMAT = 1;

/** What all three events carry. `id` correlates an Observation with its Decision and its Outcome. */
export const envelope = { v: z.literal(EVENT_FORMAT), id: z.string(), at: z.iso.datetime() };

export const Observation = z.object({
  type: z.literal('observation'),
  ...envelope,
  /** How many Observations of this object in a row have ended in a retry. */
  attempt: z.int(),
  set: z.string().optional(),
  /** The digest of the Configuration. */
  configuration: z.string().regex(/^[0-9a-f]{32}$/),
  facts: Facts,
});
export type Observation = z.infer<typeof Observation>;
