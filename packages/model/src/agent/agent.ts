import { type Decision, formatObject, resultOfCode } from '@kascade/api';
import type { Execution, Shared, StepResult } from '@kascade/executor/execution';
import { StepError } from '@kascade/executor/execution';
import { perform } from '@kascade/executor/perform';
import { resultOfError } from '@kascade/executor/results';
import { createShared } from '@kascade/executor/shared';
import { Catalog, type Sides } from '@kascade/inventory';
import { ApiError, KindMissingError } from '@kascade/kube';
import type { ServiceFlags } from '@kascade/runtime';
import { identity, type Stored } from '../world/kinds.ts';
import type { World } from '../world/world.ts';
import { clientOf } from './client.ts';
import { type Sent, Watcher } from './watcher.ts';

const BUS_MS = 5;

/** Is shown each DELETE of the agent's before it takes effect. */
export interface Auditor {
  tryingToDelete(copyUid: string): void;
  deletingCopy(copy: Stored, orphan: boolean): void;
  deletingSource(source: Stored): void;
}

/** A simulated watcher and bus around the real inventory and policy, and the executor's real steps and guards. */
export class Agent {
  watcher: Watcher;
  /** The Decision that is being carried out. */
  current: Sent | undefined;
  /** Until then, some Decisions come late or twice, and some writes fail. */
  unreliableUntil = 0;
  readonly #sides: Sides;
  readonly #shared: Shared;
  #catalog: Catalog | undefined;

  constructor(
    private readonly world: World,
    private readonly auditor: Auditor,
  ) {
    const beforeWrite = () => {
      if (this.#misbehaves(0.1)) throw new ApiError('request', 503, undefined);
    };
    this.#sides = {
      source: clientOf(world.source, { beforeWrite, beforeDelete: (source) => auditor.deletingSource(source) }),
      service: clientOf(world.service, {
        beforeWrite,
        beforeDelete: (copy, { propagationPolicy }) => auditor.deletingCopy(copy, propagationPolicy === 'Orphan'),
      }),
    };
    this.#shared = {
      ...createShared(this.#sides, { ...identity, concurrency: 1 } as ServiceFlags),
      readCatalog: async () => {
        this.#catalog ??= new Catalog(identity, world.sets(), undefined);
        return this.#catalog;
      },
    };
    this.watcher = this.#newWatcher();
  }

  start(): void {
    this.world.service.listeners.add(({ before, after }) => {
      if ((after ?? before)?.kind === 'CopySet') this.#catalog = undefined;
    });
    this.watcher.start();
  }

  /** The Decisions that are on their way still arrive. */
  restartWatcher(downMs: number): void {
    this.watcher.stop();
    const next = this.#newWatcher();
    this.watcher = next;
    this.world.clock.after(downMs, () => (this.watcher === next ? next.start() : undefined));
  }

  #newWatcher(): Watcher {
    return new Watcher(this.world, (sent) => {
      const { clock, random } = this.world;
      const late = () => random.below(random.pick(200, 3000, 30_000));
      clock.after(this.#misbehaves(0.3) ? late() : BUS_MS, () => this.#carryOut(sent));
      if (this.#misbehaves(0.3)) clock.after(BUS_MS + late(), () => this.#carryOut({ ...sent, answer: () => {} }));
    });
  }

  #misbehaves(probability: number): boolean {
    return this.world.clock.now < this.unreliableUntil && this.world.random.chance(probability);
  }

  async #carryOut(sent: Sent): Promise<void> {
    const { decision } = sent;
    const { facts } = decision.observation;
    const execution: Execution = {
      agent: identity.agent,
      decision,
      facts,
      shared: this.#shared,
      ...this.#sides,
      left: {},
    };
    const revision = this.world.revision;
    this.current = sent;
    if (decision.plan.step.action === 'delete' && facts.copy) this.auditor.tryingToDelete(facts.copy.uid);
    const { code, repeated }: StepResult = await perform(execution).catch((error) => {
      const isExpected = [StepError, ApiError, KindMissingError].some((type) => error instanceof type);
      if (!isExpected) throw error;
      return resultOfError(error);
    });
    this.current = undefined;
    const idle = repeated === true && this.world.revision === revision;
    if (!idle) this.#note(decision, code);
    sent.answer({ done: resultOfCode(code) === 'done', idle });
  }

  #note({ at, observation, plan: { step } }: Decision, code: string): void {
    const lateMs = this.world.clock.now - Date.parse(at);
    const why = [step.code, step.cause, observation.set, lateMs > BUS_MS && `${lateMs} ms late`]
      .filter(Boolean)
      .join(', ');
    this.world.note(`    ${step.action} ${formatObject(observation.facts.object)} (${why}): ${code}`);
  }
}
