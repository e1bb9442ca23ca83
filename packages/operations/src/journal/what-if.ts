import {
  type Configuration,
  type CopySet,
  type Decision,
  digest,
  type Facts,
  type Outcome,
  objectKey,
  type Plan,
  type ReasonCode,
  sameJson,
} from '@kascade/api';
import { needsMapping } from '@kascade/api/mapping';
import { Budgets, decide, decideAndSpend, isOrdered } from '@kascade/rules';
import { type EffectWords, effectOf, effectOfWait, effectOfWay, fallbackTaken } from './effect.ts';
import { type Difference, Findings } from './findings.ts';
import { SupposedTurns, withoutOrder } from './other-order.ts';
import { Recent } from './recent.ts';

const MAX_OPEN_UPDATES = 8192;
const NEW_ORDER =
  'the journal holds no dependencies under order: none, so only DELETEs that a wave or a kind would have delayed show here: kascade plan shows the rest for live objects';
const NEW_MAPPING =
  'the journal holds no content, so a replay cannot tell what another mapping would have written: the plan shows that for live objects';
const SETTLING: readonly (ReasonCode | undefined)[] = ['settling', 'settling-deletions'];

type Taken = ReturnType<typeof fallbackTaken>;

const mappingsOf = ({ resources }: CopySet['spec']) =>
  resources
    .filter(needsMapping)
    .map(({ kind, copyAs, naming, mutation, related }) => ({ kind, copyAs, naming, mutation, related }));

/** The way that an update takes, first or after a refusal. */
const wayOf = ({ step }: Plan, fallback: Taken) => {
  if (step.action !== 'update') return undefined;
  return fallback && step.first.way !== 'recreate' ? step[fallback] : step.first;
};

/** `ifRefused` means that the other way of writing passed its dry run, so a plan that starts that way is not refused. */
function fallbackFor({ step }: Plan, { step: recorded }: Plan, taken: Taken): Taken {
  const startsOtherwise =
    step.action === 'update' && recorded.action === 'update' && step.first.way !== recorded.first.way;
  return taken === 'ifRefused' && startsOtherwise ? undefined : taken;
}

function effectAfter(plan: Plan, fallback: Taken): EffectWords {
  const way = wayOf(plan, fallback);
  const effect = way ? effectOfWay(way) : (effectOfWait(plan.step) ?? effectOf(plan.step));
  const alone = plan.syncStatus && plan.step.action === 'none';
  return alone
    ? { noun: 'status update', instead: 'had their status sent back', text: 'send the status back' }
    : effect;
}

function reasonAfter(plan: Plan, fallback: Taken): string {
  const way = wayOf(plan, fallback);
  if (way?.way === 'hold') return way.hold.reason;
  if (way?.way === 'report') return way.advice;
  return plan.step.action === 'hold' ? plan.step.hold.reason : plan.step.reason;
}

/** Decides the Observations of one set again under another spec, and counts by object what would have gone otherwise. */
export class WhatIf {
  /** The Decisions of the set. */
  decisions = 0;
  /** What the journal cannot tell. */
  readonly warnings = new Set<string>();
  readonly changes: Findings<Difference>;
  readonly #totals = new Map<string, { noun: string; instead: string; objects: number }>();
  readonly #counted = new Recent<true>();
  /** Updates whose Outcome will say whether a fallback mattered. */
  readonly #updates = new Map<string, (fallback: Taken) => void>();
  /** Under a limit that the recorded run did not have. Nobody approves in a what-if, so once spent it stays spent. */
  #budgets: Budgets | undefined;
  readonly #turns = new SupposedTurns();

  constructor(
    readonly set: CopySet,
    limit: number,
  ) {
    this.changes = new Findings(limit);
  }

  /** Largest first. */
  get summary(): { objects: number; text: string }[] {
    return [...this.#totals.values()]
      .sort((a, b) => b.objects - a.objects)
      .map(({ noun, instead, objects }) => ({
        objects,
        text: `${objects} ${noun}${objects === 1 ? '' : 's'} would have ${instead}`,
      }));
  }

  decision(where: string, decision: Decision, configuration: Configuration): void {
    if (configuration.set?.name !== this.set.metadata.name) return;
    this.decisions++;
    if (!sameJson(mappingsOf(configuration.set.spec), mappingsOf(this.set.spec))) this.warnings.add(NEW_MAPPING);
    const revised = { ...configuration, set: { ...configuration.set, spec: this.set.spec } };
    const judge = (facts: Facts) =>
      this.#judge(where, { ...decision, observation: { ...decision.observation, facts } }, configuration);
    if (isOrdered(revised) === isOrdered(configuration)) {
      this.#judge(where, decision, configuration);
    } else if (isOrdered(revised)) {
      this.warnings.add(NEW_ORDER);
      this.#turns.take(decision, revised, judge);
    } else if (!SETTLING.includes(decision.plan.step.code)) {
      // A burst that settles delays every step by a moment, and the next Decision says what came of it.
      judge(withoutOrder(decision.observation.facts));
    }
  }

  #judge(where: string, decision: Decision, configuration: Configuration): void {
    const compare = (fallback: Taken) => this.#compare(where, decision, configuration, fallback);
    if (decision.plan.step.action === 'update') this.#updates.set(decision.id, compare);
    else compare(undefined);
    if (this.#updates.size > MAX_OPEN_UPDATES) this.#settle(this.#updates.keys().next().value ?? '', undefined);
  }

  outcome({ id, calls }: Outcome): void {
    this.#settle(id, fallbackTaken(calls));
  }

  /** Updates that have no Outcome count as not refused. */
  finish(): void {
    this.#turns.settle();
    for (const id of this.#updates.keys()) this.#settle(id, undefined);
  }

  #settle(id: string, fallback: Taken): void {
    this.#updates.get(id)?.(fallback);
    this.#updates.delete(id);
  }

  #plan(decision: Decision, recorded: Configuration, fallback: Taken): Plan {
    const { spec } = this.set;
    const { facts, at } = decision.observation;
    const configuration = { ...recorded, set: recorded.set && { ...recorded.set, spec } };
    if (!spec.deletionBudget || sameJson(spec.deletionBudget, recorded.set?.spec.deletionBudget)) {
      return decide(facts, configuration);
    }
    this.#budgets ??= new Budgets(spec.deletionBudget);
    return decideAndSpend({ ...facts, budgetExhausted: false }, configuration, {
      budgets: this.#budgets,
      now: new Date(at),
      wayOf: (plan) => wayOf(plan, fallbackFor(plan, decision.plan, fallback)) ?? plan.step,
    });
  }

  #compare(where: string, decision: Decision, configuration: Configuration, fallback: Taken): void {
    const plan = this.#plan(decision, configuration, fallback);
    const met = fallbackFor(plan, decision.plan, fallback);
    const [was, would] = [effectAfter(decision.plan, fallback), effectAfter(plan, met)];
    if (was.text === would.text) return;

    const { object, workspacePath } = decision.observation.facts;
    const instead =
      (was.holds ?? was.delays) === would.noun
        ? 'gone ahead'
        : was.holds && would.holds
          ? 'been held otherwise'
          : would.instead;
    const change = `${was.noun} ${instead}`;
    const key = digest([objectKey(object), change], 8);
    const repeated = this.#counted.get(key);
    this.#counted.set(key, true);
    if (repeated) return;

    const objects = (this.#totals.get(change)?.objects ?? 0) + 1;
    this.#totals.set(change, { noun: was.noun, instead, objects });
    const { id, at } = decision;
    const reason = reasonAfter(plan, met);
    this.changes.add({ where, id, at, object, workspacePath, recorded: was.text, replayed: would.text, reason });
  }
}
