import { type Decision, EVENT_FORMAT, type ObjectRef, objectKey } from '@kascade/api';
import type { Snapshot, Tracker, View } from '@kascade/inventory';
import { ALL_SHARDS } from '@kascade/inventory';
import { type Assessment, assess, decide } from '@kascade/rules';
import { isAdmitted } from '@kascade/watcher/dispatch';
import { SetReporter } from '@kascade/watcher/sets/set-status';
import { StatusCache } from '@kascade/watcher/status-cache';
import { Census } from '@kascade/watcher/summaries/census';
import { Consensus } from '@kascade/watcher/summaries/consensus';
import { Summaries } from '@kascade/watcher/summaries/summaries';
import type { World } from '../world/world.ts';
import { clientOf } from './client.ts';
import { Reflection } from './reflection.ts';

const REPORT_EVERY_MS = 600;
/** Long enough after the last change for a set to notice that it has drained. */
const REPORT_FOR_MS = 2500;
const MAX_BACK_OFF_MS = 5000;

/** A Decision on its way to the executor. */
export interface Sent {
  decision: Decision;
  /** The watcher had heard of every write up to this revision. */
  heardUpTo: number;
  answer(result: Answer): void;
}

export interface Answer {
  done: boolean;
  /** There was nothing to write. */
  idle: boolean;
}

/** What the watcher last made of an object, and so what it tells people. */
export interface Report extends Assessment {
  object: ObjectRef;
}

interface Item {
  inFlight?: boolean;
  changedMeanwhile?: boolean;
  retries: number;
  alarm?: string;
}

/**
 * Looks at an object only when the inventory names it, after its own Outcome, or at the time that policy gave. So a
 * change that wakes nobody stays unnoticed for good.
 */
export class Watcher {
  readonly reflection: Reflection;
  readonly reports = new Map<string, Report>();
  readonly #items = new Map<string, Item>();
  readonly #changed = new Map<string, ObjectRef>();
  readonly #reporter: SetReporter;
  #reportUntil = 0;
  #stopped = false;

  constructor(
    private readonly world: World,
    private readonly send: (sent: Sent) => void,
  ) {
    this.reflection = new Reflection(world);
    const tracker = { inventory: this.reflection.inventory, settled: true, troubles: new Map() } as Tracker;
    const shards = { served: new Set(ALL_SHARDS), awake: true, peers: [] };
    const summaries = new Summaries(tracker, new StatusCache(), { all: () => [], note: () => undefined }, shards);
    this.#reporter = new SetReporter(
      clientOf(world.service),
      tracker,
      new Census(tracker, summaries),
      new Consensus(summaries),
    );
  }

  get snapshot(): Snapshot {
    return this.reflection.inventory.snapshot;
  }

  start(): void {
    this.reflection.inventory.onChange = (object) => this.#wake(object);
    this.reflection.onNews = () => this.#keepReporting();
    this.reflection.start();
  }

  stop(): void {
    this.#stopped = true;
    this.reflection.stop();
  }

  #after(ms: number, task: () => void | Promise<void>): void {
    this.world.clock.after(ms, () => (this.#stopped ? undefined : task()));
  }

  #wake(object: ObjectRef): void {
    if (this.#changed.size === 0) this.#after(0, () => this.#flush());
    this.#changed.set(objectKey(object), object);
  }

  #flush(): void {
    const batch = [...this.#changed];
    this.#changed.clear();
    for (const [key, object] of batch) this.#look(key, object);
    this.#keepReporting();
  }

  #look(key: string, object: ObjectRef): void {
    const view = this.snapshot.view(object);
    if (!view) return void this.reports.delete(key);
    const assessment = assess(view.facts, view.configuration);
    this.reports.set(key, { ...assessment, object });

    const item = this.#items.get(key) ?? { retries: 0 };
    this.#items.set(key, item);
    this.#setAlarm(item, view.facts.object, assessment.recheckAt);
    if (item.inFlight) item.changedMeanwhile = true;
    else if (!assessment.atRest && isAdmitted(view)) this.#observe(item, view);
  }

  #setAlarm(item: Item, object: ObjectRef, time: string | undefined): void {
    if (item.alarm === time) return;
    item.alarm = time;
    if (!time) return;
    this.#after(Date.parse(time) - this.world.clock.now, () => {
      if (item.alarm !== time) return;
      item.alarm = undefined;
      this.reflection.inventory.reconsider(object);
    });
  }

  #observe(item: Item, { facts, configuration, hash, set }: View): void {
    const plan = decide(facts, configuration);
    if (plan.step.action === 'none') return;
    const envelope = { v: EVENT_FORMAT, id: '', at: facts.now ?? '' } as const;
    const observation = {
      type: 'observation',
      ...envelope,
      attempt: 0,
      set: set?.name,
      configuration: hash,
      facts,
    } as const;
    item.inFlight = true;
    item.changedMeanwhile = false;
    this.send({
      decision: { type: 'decision', ...envelope, observation, plan },
      heardUpTo: Math.min(this.world.revision, ...this.reflection.watches.map(({ heardUpTo }) => heardUpTo)),
      answer: ({ done, idle }) => {
        if (done && plan.step.action === 'delete' && facts.copy)
          this.reflection.inventory.noteDeleted(facts.object, facts.copy.uid);
        this.#requeue(item, facts.object, idle);
      },
    });
  }

  /** The pause grows while the watches show nothing new, as the real queue's does. */
  #requeue(item: Item, object: ObjectRef, idle: boolean): void {
    this.#after(Math.min(10 * 4 ** item.retries, MAX_BACK_OFF_MS), () => {
      item.inFlight = false;
      item.retries = item.changedMeanwhile || idle ? 0 : item.retries + 1;
      if (item.changedMeanwhile || !idle) this.#wake(object);
    });
  }

  #keepReporting(): void {
    if (this.#reportUntil === 0) this.#after(0, () => this.#report());
    this.#reportUntil = this.world.clock.now + REPORT_FOR_MS;
  }

  async #report(): Promise<void> {
    await this.#reporter.report();
    if (this.world.clock.now < this.#reportUntil) this.#after(REPORT_EVERY_MS, () => this.#report());
    else this.#reportUntil = 0;
  }
}
