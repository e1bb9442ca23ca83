import { type Configuration, type Decision, digest, type JournalEvent, objectKey } from '@kascade/api';
import { decide } from '@kascade/rules';
import { differingFields } from './comparison.ts';
import { effectOf } from './effect.ts';
import type { Entry } from './entry.ts';
import { type Difference, Findings, type Problem } from './findings.ts';
import { Recent } from './recent.ts';
import type { WhatIf } from './what-if.ts';

/** Decides a journal again. It is given entries and has no way to write. */
export class Replay {
  events = 0;
  /** Each once, however often it is recorded. */
  decisions = 0;
  /** Observations that have no Decision to compare with. */
  undecided = 0;
  readonly differences: Findings<Difference>;
  readonly tampering: Findings<Problem>;
  readonly damage: Findings<Problem>;

  /** Null for one that is missing, and has been reported. */
  readonly #configurations = new Map<string, Configuration | null>();
  /** By id: the digests of what was recorded first. */
  readonly #observations = new Recent<string>();
  readonly #plans = new Recent<string>();
  #firstDecidedAt: string | undefined;

  constructor(
    limit: number,
    readonly whatIf?: WhatIf,
  ) {
    this.differences = new Findings(limit);
    this.tampering = new Findings(limit);
    this.damage = new Findings(limit);
  }

  take(entry: Entry): void {
    if (entry.type === 'configuration') this.#configurations.set(entry.digest, entry.configuration);
    else if (entry.type === 'event') this.#event(entry.where, entry.event);
    else this[entry.type].add({ where: entry.where, problem: entry.problem });
  }

  #event(where: string, event: JournalEvent): void {
    this.events++;
    if (event.type === 'observation') {
      if (!this.#observations.get(event.id)) this.undecided++;
      this.#witness(where, event);
    } else if (event.type === 'decision') {
      this.#firstDecidedAt ??= event.at;
      this.#decision(where, event, false);
    } else {
      const { decision } = event;
      if (decision) {
        if (decision.id !== event.id || objectKey(decision.observation.facts.object) !== objectKey(event.object)) {
          this.tampering.add({ where, problem: 'the Outcome carries the Decision of another' });
        }
        // A Decision from within the journal's time has been counted there, even if that is too long ago to remember.
        this.#decision(where, decision, this.#plans.overflowed && decision.at >= (this.#firstDecidedAt ?? '~'));
      }
      this.whatIf?.outcome(event);
    }
  }

  /** Every record of one Observation must be the same. */
  #witness(where: string, observation: Decision['observation']): void {
    const [first, now] = [this.#observations.get(observation.id), digest(observation, 6)];
    if (!first) this.#observations.set(observation.id, now);
    else if (first !== now) {
      this.tampering.add({ where, problem: `the Observation ${observation.id} differs from its earlier record` });
    }
  }

  #decision(where: string, decision: Decision, counted: boolean): void {
    const { id, observation, plan } = decision;
    const [earlier, now] = [this.#plans.get(id), digest(plan, 6)];
    if (id !== observation.id)
      this.tampering.add({ where, problem: 'the Decision carries the Observation of another' });
    if (!earlier && this.#observations.get(id)) this.undecided--;
    this.#witness(where, observation);
    this.#plans.set(id, now);

    const configuration = this.#configurations.get(observation.configuration);
    if (configuration === undefined) {
      this.#configurations.set(observation.configuration, null);
      const problem = `no intact configuration ${observation.configuration}: the Decisions that cite it are skipped`;
      this.damage.add({ where, problem });
    }
    if (!configuration) return;
    if (!earlier && !counted) {
      this.decisions++;
      this.whatIf?.decision(where, decision, configuration);
    }
    // The same plan for the same Observation has been checked.
    if (earlier !== now) this.#verify(where, decision, configuration);
  }

  #verify(where: string, { id, at, observation: { facts }, plan }: Decision, configuration: Configuration): void {
    const replayed = decide(facts, configuration);
    const fields = differingFields(plan, replayed);
    if (fields.length === 0) return;
    this.differences.add({
      where,
      id,
      at,
      object: facts.object,
      workspacePath: facts.workspacePath,
      recorded: effectOf(plan.step).text,
      replayed: effectOf(replayed.step).text,
      reason: replayed.step.reason,
      fields,
    });
  }
}
