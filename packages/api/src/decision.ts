import { z } from 'zod';
import { OwnerReference } from './edge.ts';
import { Hold, Marks, Use } from './marks.ts';
import { KindRef, ObjectRef, Place } from './object-ref.ts';
import { envelope, Observation } from './observation.ts';
import { OptionValue, Propagation } from './options.ts';
import { ReasonCode, RemovalCause } from './reason.ts';

export const Layer = z.enum(['annotation', 'argo-annotation', 'rule', 'set', 'defaults', 'built-in']);
export type Layer = z.infer<typeof Layer>;

const origin = { layer: Layer, /** Its index in `garbageCollect.rules`. */ rule: z.int().optional() };

export const OptionSetting = z.object({
  value: OptionValue,
  ...origin,
  /** A higher layer that could not be read. Whatever `value` would allow is held instead. */
  unreadable: Layer.optional(),
});
export type OptionSetting = z.infer<typeof OptionSetting>;

export const Settings = z.object({
  Propagation: z.object({ value: Propagation, ...origin }),
  Prune: OptionSetting,
  Delete: OptionSetting,
  Replace: OptionSetting,
  Force: OptionSetting,
  Adopt: OptionSetting,
  /** Absent if no layer speaks of it. With `unreadable`, a deletion is held. */
  GracePeriod: z.object({ value: z.string(), ...origin, unreadable: Layer.optional() }).optional(),
});
export type Settings = z.infer<typeof Settings>;

/** A Warning for the tenant, raised as a Kubernetes Event. */
export const Warning = z.object({ reason: z.string(), message: z.string() });
export type Warning = z.infer<typeof Warning>;

export const Deletion = z.object({
  propagation: Propagation,
  /** `spend`: count it first. `approved`: an operator has let it past the exhausted budget. */
  budget: z.enum(['spend', 'approved']).optional(),
  /** The id of the hold whose approval allows it. */
  approval: z.string().optional(),
  /** Other copies that the DELETE could take along. Each first loses this ownerReference, if it leads to the copy. */
  disown: z.array(KindRef.extend({ ...Place.omit({ as: true }).shape, owner: OwnerReference })).optional(),
  /** There are more of those than a Decision holds, so the executor lists them itself. */
  moreToDisown: z.boolean().optional(),
});
export type Deletion = z.infer<typeof Deletion>;

const recreate = z.object({ way: z.literal('recreate'), deletion: Deletion });
const put = z.object({ way: z.literal('put'), approval: z.string().optional() });
const hold = z.object({ way: z.literal('hold'), hold: Hold });
const report = z.object({ way: z.literal('report'), advice: z.string() });

/** What to do when the server refuses an update. */
export const Fallback = z.discriminatedUnion('way', [recreate, put, hold, report]);
export type Fallback = z.infer<typeof Fallback>;

/** `code` and `cause` say why, and `reason` says it in words. Early Decisions have only the words. */
const why = { code: ReasonCode.optional(), cause: RemovalCause.optional(), reason: z.string() };

const step = <Action extends string, Shape extends z.ZodRawShape>(action: Action, shape: Shape) =>
  z.object({ action: z.literal(action), ...why, ...shape });

export const Step = z.discriminatedUnion('action', [
  step('none', {}),
  step('create', { place: Place, marks: Marks }),
  step('update', {
    first: z.discriminatedUnion('way', [z.object({ way: z.literal('apply') }), put, recreate]),
    /** For a change of what cannot change. */
    ifImmutable: Fallback,
    /** For any other refusal. */
    ifRefused: Fallback,
    marks: Marks,
    /** Replaces `marks.uses` once the content is written. */
    uses: z.array(Use).optional(),
    /** For the re-create of a copy of another kind than its set now names: where the new one goes. */
    place: Place.optional(),
  }),
  /** Brings the marks up to date and ends any hold. Without `marks` the object is an occupant. */
  step('mark', { marks: Marks.optional(), protect: z.boolean() }),
  step('hold', { hold: Hold, marks: Marks.optional(), protect: z.boolean() }),
  step('adopt', {
    marks: Marks,
    approval: z.string().optional(),
    /** The step is void unless api-syncagent wrote the object, or a copy of this tenant's owns it. */
    ownOnly: z.boolean().optional(),
  }),
  step('delete', {
    deletion: Deletion,
    release: z.boolean(),
    /** Primaries that were live: the step is void if one turns out to be on its way out. */
    unlessLeaving: z.array(ObjectRef).optional(),
    /** For a Namespace or a CRD: its marks, if it turns out to hold a retained copy of a kind that is not watched. */
    ifHoldsRetained: Marks.optional(),
  }),
  /** Marks the copy with the time at which it is to be deleted. */
  step('schedule', { marks: Marks, release: z.boolean() }),
  /** Marks the copy as retained or stray. It loses its ownerReferences to the UIDs in `leaveOwners`. */
  step('keep', { marks: Marks, release: z.boolean(), leaveOwners: z.array(z.string()).optional() }),
  /** Takes the finalizer off, once no copy is found at any of these places. */
  step('release', { vacant: Place.optional(), alsoVacant: z.array(Place).optional() }),
  step('send-back', {
    /** The step is refused unless it was api-syncagent that sent back the object which it would overwrite. */
    inheritedOnly: z.boolean().optional(),
  }),
  step('withdraw', {}),
]);
export type Step = z.infer<typeof Step>;
export type Action = Step['action'];
export type StepOf<A extends Action> = Extract<Step, { action: A }>;

/** The value of the policy function. */
export const Plan = z.object({
  step: Step,
  /** Also send the copy's status back. */
  syncStatus: z.boolean(),
  settings: Settings,
  warnings: z.array(Warning),
});
export type Plan = z.infer<typeof Plan>;

/** A plan with the Observation that it answers, which is also the executor's list of preconditions. */
export const Decision = z.object({ type: z.literal('decision'), ...envelope, observation: Observation, plan: Plan });
export type Decision = z.infer<typeof Decision>;
