import {
  type Call,
  type Deletion,
  durationMs,
  type Fallback,
  formatPlace,
  type Hold,
  type ReasonCode,
  type Step,
  type StepOf,
} from '@kascade/api';

/** What a step comes to, without its reasons. Two steps with the same `text` do the same to an object. */
export interface EffectWords {
  /** For "12 deletions". */
  noun: string;
  /** For "would have been held". */
  instead: string;
  text: string;
  /** The step that a hold stands for. */
  holds?: string;
  /** The step that a wait in the order stands for. */
  delays?: string;
}

const heldSteps = { prune: 'deletion', delete: 'deletion', replace: 'PUT', recreate: 're-create', adopt: 'adoption' };

const held = ({ step, propagation }: Hold): EffectWords => ({
  noun: `held ${heldSteps[step]}`,
  instead: 'been held',
  text: `hold the ${step}${propagation ? ` (${propagation})` : ''}`,
  holds: heldSteps[step],
});

const deleting = (verb: string, noun: string, { propagation }: Deletion): EffectWords => ({
  noun,
  instead: `been sent as "${verb} (${propagation})"`,
  text: `${verb} (${propagation})`,
});

function scheduling({ marks: { schedule } }: StepOf<'schedule'>): EffectWords {
  const graceMs = schedule ? Date.parse(schedule.at) - Date.parse(schedule.since) : 0;
  const unit = ['h', 'm'].find((it) => graceMs % durationMs(`1${it}`) === 0) ?? 's';
  const when = graceMs > 0 ? `for ${graceMs / durationMs(`1${unit}`)}${unit} later` : 'behind another';
  return {
    noun: 'scheduled deletion',
    instead: `been scheduled ${when}`,
    text: `schedule the deletion ${when} (${schedule?.propagation})`,
  };
}

const delayedSteps: Partial<Record<ReasonCode, string>> = {
  'comes-later': 'creation',
  'dependency-unmet': 'creation',
  'goes-later': 'deletion',
  needed: 'deletion',
};

/** Undefined unless the step is a wait under `order: dependency`. */
export function effectOfWait({ code }: Step): EffectWords | undefined {
  const delays = code && delayedSteps[code];
  return delays ? { noun: `waiting ${delays}`, instead: 'waited in order', text: 'wait in order', delays } : undefined;
}

export function effectOfWay(way: Fallback | StepOf<'update'>['first']): EffectWords {
  switch (way.way) {
    case 'apply':
      return { noun: 'update', instead: 'been applied', text: 'apply' };
    case 'put':
      return { noun: 'PUT', instead: 'been sent by PUT', text: 'replace by PUT' };
    case 'recreate':
      return deleting('re-create', 're-create', way.deletion);
    case 'hold':
      return held(way.hold);
    case 'report':
      return { noun: 'refused update', instead: 'been reported as refused', text: 'report the refusal' };
  }
}

export function effectOf(step: Step): EffectWords {
  switch (step.action) {
    case 'none':
    case 'mark':
      return { noun: 'untouched object', instead: 'been left undone', text: 'leave as it is' };
    case 'create':
      return { noun: 'creation', instead: 'been a new copy', text: `create ${formatPlace(step.place)}` };
    case 'update':
      return effectOfWay(step.first);
    case 'hold':
      return held(step.hold);
    case 'adopt':
      return { noun: 'adoption', instead: 'been adopted', text: 'adopt' };
    case 'delete':
      return deleting('delete', 'deletion', step.deletion);
    case 'schedule':
      return scheduling(step);
    case 'keep':
      return step.marks.state === 'stray'
        ? { noun: 'stray', instead: 'left a stray', text: 'leave a stray' }
        : { noun: 'retention', instead: 'kept the copy', text: 'retain' };
    case 'release':
      return { noun: 'release', instead: 'released the source', text: 'release the source' };
    case 'send-back':
      return { noun: 'return', instead: 'been sent back', text: 'send back' };
    case 'withdraw':
      return { noun: 'withdrawal', instead: 'been withdrawn', text: 'withdraw' };
  }
}

/**
 * Which of an update's fallbacks applied, going by the dry runs after its refusal: the other way of writing passed,
 * or only a new object did. Undefined if it was not refused, or if a new object was refused too.
 */
export function fallbackTaken(calls: Call[]): 'ifImmutable' | 'ifRefused' | undefined {
  const refused = calls.findIndex(
    (it) => it.side === 'service' && ['PATCH', 'PUT'].includes(it.method) && it.code >= 400,
  );
  if (refused < 0) return undefined;
  const [otherWay, creation] = calls.slice(refused).filter((call) => call.dryRun);
  const passed = (call?: Call) => call !== undefined && call.code >= 200 && call.code < 300;
  if (passed(otherWay)) return 'ifRefused';
  return passed(creation) || creation?.code === 409 ? 'ifImmutable' : undefined;
}
