import {
  type Facts,
  type Fallback,
  formatObject,
  type Hold,
  ObjectRef,
  type Plan,
  Propagation,
  type Schedule,
  Settings,
  type StepOf,
} from '@kascade/api';
import type { View } from '@kascade/inventory';
import { assess, Budgets, decide, decideAndSpend } from '@kascade/rules';
import { z } from 'zod';
import { About, about } from '../names/about.ts';
import { inItsTurn } from './turns.ts';

/** What a step comes to, gravest first. */
export const effects = [
  'delete',
  'recreate',
  'withdraw',
  'replace',
  'schedule',
  'hold',
  'retain',
  'stray',
  'adopt',
  'update',
  'create',
  'send-back',
  'conflict',
  'move',
  'release',
  'none',
] as const;
export const Effect = z.enum(effects);
export type Effect = z.infer<typeof Effect>;

export const Forecast = About.extend({
  set: z.string().optional(),
  effect: Effect,
  reason: z.string(),
  /** Set if the copy is deleted: now, once approved, or if its update is refused. */
  propagation: Propagation.optional(),
  /** For `schedule`: the end of the grace period. */
  goesAt: z.string().optional(),
  /** An object whose own step this one waits for, in the order or in its container. */
  after: ObjectRef.optional(),
  /** The step deletes something without anyone being asked, or does if the server refuses an update. */
  deletes: z.boolean(),
  settings: Settings,
  warnings: z.array(z.string()),
});
export type Forecast = z.infer<typeof Forecast>;

export const gravestFirst = (forecasts: Forecast[]): Forecast[] =>
  forecasts.toSorted((a, b) => effects.indexOf(a.effect) - effects.indexOf(b.effect));

type Gist = Pick<Forecast, 'effect' | 'reason' | 'propagation' | 'goesAt'>;

const held = ({ step, reason, propagation }: Hold, cause: string): Gist => ({
  effect: 'hold',
  reason: `${cause}; the ${step} needs approval: ${reason}`,
  propagation,
});

/** A copy whose time has come waits only for another that is scheduled. */
const scheduled = (schedule: Schedule | undefined, reason: string): Gist => ({
  effect: 'schedule',
  reason,
  propagation: schedule?.propagation,
  goesAt: schedule && Date.parse(schedule.at) > Date.now() ? schedule.at : undefined,
});

const fallbackWords: Record<Fallback['way'], string> = {
  recreate: 're-created',
  put: 'updated by PUT',
  hold: 'held',
  report: '',
};

function gistOfUpdate({ first, ifImmutable, ifRefused, reason }: StepOf<'update'>, { copy }: Facts): Gist {
  if (first.way === 'recreate') return { effect: 'recreate', reason, propagation: first.deletion.propagation };
  const fallbacks = [ifImmutable, ifRefused];
  // A hold that a refusal has already led to: the server will refuse the same content again.
  for (const it of fallbacks) if (it.way === 'hold' && it.hold.id === copy?.hold?.id) return held(it.hold, reason);
  const otherwise = [
    ifImmutable.way !== ifRefused.way &&
      ifImmutable.way !== 'report' &&
      `${fallbackWords[ifImmutable.way]} if an immutable field changed`,
    ifRefused.way !== 'report' && `${fallbackWords[ifRefused.way]} if the server refuses`,
  ];
  return {
    effect: first.way === 'put' ? 'replace' : 'update',
    reason: [reason, ...otherwise].filter(Boolean).join('; '),
    propagation: fallbacks.find((it) => it.way === 'recreate')?.deletion.propagation,
  };
}

function gistOf({ step }: Plan, { facts, configuration }: View): Gist {
  const { reason } = step;
  switch (step.action) {
    case 'update':
      return gistOfUpdate(step, facts);
    case 'hold':
      return held(step.hold, reason);
    case 'delete':
      return { effect: 'delete', reason, propagation: step.deletion.propagation };
    case 'schedule':
      return scheduled(step.marks.schedule, reason);
    case 'keep':
      return { effect: step.marks.state === 'stray' ? 'stray' : 'retain', reason };
    case 'none':
    case 'mark':
    case 'release': {
      const { status: standing } = assess(facts, configuration);
      if (standing === 'stray' || standing === 'conflict') return { effect: standing, reason };
      const schedule = facts.copy?.marks.schedule;
      if (schedule && (standing === 'scheduled' || standing === 'deleting')) return scheduled(schedule, reason);
      const from = facts.copy?.marks.set;
      if (step.action === 'mark' && step.marks && step.marks.set !== from)
        return { effect: 'move', reason: `it passes from the set ${from} to ${step.marks.set}` };
      return { effect: step.action === 'release' ? 'release' : 'none', reason };
    }
    default:
      return { effect: step.action, reason };
  }
}

/** Puts views to the policy one after another, and spends each set's deletion budget as the executor would. */
export class Forecaster {
  readonly #budgets = new Map<string, Budgets>();

  forecast(given: View): Forecast {
    const { view, after } = inItsTurn(given);
    const plan = this.#decide(view);
    const gist = gistOf(plan, view);
    return {
      ...about(view.facts),
      set: view.set?.name,
      ...gist,
      ...(after && gist.effect !== 'none' && { after, reason: `${gist.reason}; after ${formatObject(after)}` }),
      deletes: gist.effect === 'withdraw' || (gist.propagation !== undefined && gist.effect !== 'hold'),
      settings: plan.settings,
      warnings: plan.warnings.map(({ message }) => message).filter((message) => message !== gist.reason),
    };
  }

  #decide({ facts, configuration, set }: View): Plan {
    const limit = set?.spec.deletionBudget;
    if (!limit) return decide(facts, configuration);
    const budgets = this.#budgets.get(set.name) ?? new Budgets(limit, set.status.budget);
    this.#budgets.set(set.name, budgets);
    return decideAndSpend(facts, configuration, { budgets, now: new Date() });
  }
}
