import { z } from 'zod';
import { ObjectRef, Place } from './object-ref.ts';
import { ReasonCode } from './reason.ts';

/** Where an object is in its life, as its neighbours see it. */
export const LifeCycle = z.enum([
  /** It has a copy that follows its source, or is about to get one. */
  'live',
  /** It is on its way out, and its copy is still there. */
  'leaving',
  /** Its copy is in its grace period. */
  'scheduled',
  /** Its copy stays without its source: retained, or stray. */
  'kept',
  /** It has no copy, and will get none. */
  'gone',
]);
export type LifeCycle = z.infer<typeof LifeCycle>;

export const OwnerReference = z.object({ apiVersion: z.string(), kind: z.string(), name: z.string(), uid: z.string() });
export type OwnerReference = z.infer<typeof OwnerReference>;

/** An entry of `related` that has a mapping, by its indexes in its set's spec. */
export const RelationRef = z.object({ resource: z.int(), related: z.int() });
export type RelationRef = z.infer<typeof RelationRef>;

const flag = z.boolean().optional();

/** Neighbours that are alike share one edge: `object` is the first of them, and `count` says how many there are. */
const edge = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), object: ObjectRef, count: z.int().optional(), ...shape });

/** An edge from the observed object to a neighbour, with that neighbour's state. */
export const Edge = z.discriminatedUnion('type', [
  /** A primary refers to this source-origin related object. */
  edge('used-by', {
    state: LifeCycle,
    set: z.string().optional(),
    /** The namespace of the primary's copy. */
    namespace: z.string().optional(),
    /** It keeps a copy, and makes none: its list of names is past the limit, or its mapping gives no place for now. */
    overflow: flag,
    relation: RelationRef.optional(),
    /** In place of `namespace`, under a mapping: where the primary needs the copy, or why there is no such place. */
    place: Place.optional(),
    failure: z.string().optional(),
    /** This object refers to the primary too, directly or through others. */
    ring: flag,
    /** Its source cannot be seen, so it may be on its way out. */
    hidden: flag,
  }),
  /** This primary refers to a related object, or that was sent back for it. */
  edge('related', {
    /** The reason of the related object's own plan. */
    code: ReasonCode.optional(),
    /** Its source carries the agent's finalizer. */
    finalizer: flag,
    namespace: z.string().optional(),
    ring: flag,
  }),
  /** A primary's copy asks for this service-origin related object. */
  edge('asked-by', {
    state: LifeCycle,
    set: z.string().optional(),
    sourceUid: z.string().optional(),
    terminating: flag,
    /** The object that was sent back records this primary. */
    recorded: flag,
    /** The entries of `related` that ask, by name or by a selector, and whether that matches the original. */
    asks: z.array(z.object({ entry: z.string(), named: flag, selected: flag, anyOwner: flag, cleanup: z.boolean() })),
    relation: RelationRef.optional(),
    /** The primary or its entry has a mapping, which can lead it among the objects of other tenants. */
    mapped: flag,
    /** It is in another namespace than the primary. */
    apart: flag,
    /** The object that the primary asks for on the service cluster. */
    original: z
      .object({
        place: Place,
        uid: z.string(),
        /** Of what would be sent. Absent if it is itself some agent's copy. */
        digest: z.string().optional(),
        owned: flag,
        /** Its namespace is not the primary's, and has the copies of another tenant. */
        foreign: flag,
        /** A tenant can have chosen it, and the primary's copy does not own it. */
        chosen: flag,
        /** A tenant can have chosen it, and it is in a reserved namespace, or another tenant's primary asks for it too. */
        contested: flag,
        /** A mapping gave `digest`. */
        mapped: flag,
        /** Under `syncStatus`: the digest of the status to send, which is empty for none. */
        status: z.string().optional(),
        failure: z.string().optional(),
      })
      .optional(),
  }),
  /** This object was sent back for that primary. */
  edge('sent-for', {
    state: LifeCycle,
    hidden: flag,
    terminating: flag,
    hasCopy: flag,
    /** The entries of `related` for this kind whose names it tells in full. */
    entries: z.array(z.string()),
  }),
  /** This Namespace or CRD holds a copy. */
  edge('contains', {
    state: LifeCycle,
    retained: flag,
    /** Its source is in this object's source, and so goes with that. */
    together: flag,
  }),
  /** This copy is in the copy of a Namespace or a CRD that is on its way out, for this reason. */
  edge('within', { code: ReasonCode }),
  /** A copy has an ownerReference to this copy, or to an object that this copy may own in its turn. */
  edge('owns', { place: Place, owner: OwnerReference }),
  /** This object depends on another. `outside` its set or tenant, it is not waited for. */
  edge('depends-on', { found: z.enum(['copy', 'source', 'nothing', 'outside']), ring: flag }),
  /** Another object depends on this one, and has a copy. */
  edge('needed-by', { state: LifeCycle, retained: flag, ring: flag }),
  /** By its wave or its kind, another object comes or goes before this one. */
  edge('behind', { state: LifeCycle }),
  /** On kcp: a claimed object has the agent's finalizer, and the agent's access to it ends with this object. */
  edge('keeps-access-to', {}),
]);
export type Edge = z.infer<typeof Edge>;
export type EdgeOf<Type extends Edge['type']> = Extract<Edge, { type: Type }>;

/** A kind that may hold neighbours, and is not known in full. */
export const Gap = z.object({
  kind: z.string(),
  holds: z.enum(['primaries', 'related', 'contents', 'peers']),
  /** `unlisted`: a list has failed, or has yet to come. `missing`: the service cluster does not serve it. */
  state: z.enum(['unlisted', 'missing', 'unwatched']),
});
export type Gap = z.infer<typeof Gap>;
