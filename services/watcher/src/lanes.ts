import type { ObjectRef } from '@kascade/api';

const FIRST_WINDOW = 4;
const MAX_WINDOW = 32;

interface Lane<Job> {
  waiting: Set<Job>;
  /** Those of `waiting` that go before the others. */
  first: Set<Job>;
  flying: number;
  window: number;
}

/** A tenant is a workspace on kcp, and a namespace elsewhere. */
const tenantOf = ({ workspace, namespace }: ObjectRef) => workspace || namespace;

/**
 * A queue in which tenants take turns. Each may have only a window of jobs in flight, which grows while its jobs
 * end quickly and shrinks when they do not. So a tenant whose writes hang holds few of the executors' slots.
 */
export class Lanes<Job extends { object: ObjectRef }> {
  flying = 0;
  readonly #lanes = new Map<string, Lane<Job>>();
  /** Those with a waiting job and room for it, in the order of their turns. */
  readonly #ready = new Set<Lane<Job>>();

  add(job: Job, { first = false } = {}): void {
    const tenant = tenantOf(job.object);
    const lane = this.#lanes.get(tenant) ?? { waiting: new Set(), first: new Set(), flying: 0, window: FIRST_WINDOW };
    this.#lanes.set(tenant, lane);
    lane.waiting.add(job);
    if (first) lane.first.add(job);
    this.#reconsider(lane);
  }

  /** The next job, which is in flight until {@link land} is called for it. */
  take(): Job | undefined {
    const [lane] = this.#ready;
    const [job] = (lane?.first.size ? lane.first : lane?.waiting) ?? [];
    if (!lane || !job) return undefined;
    lane.waiting.delete(job);
    lane.first.delete(job);
    lane.flying++;
    this.flying++;
    this.#ready.delete(lane);
    this.#reconsider(lane);
    return job;
  }

  land(job: Job, pace?: 'quick' | 'slow'): void {
    const tenant = tenantOf(job.object);
    const lane = this.#lanes.get(tenant);
    if (!lane) return;
    lane.flying--;
    this.flying--;
    if (pace === 'quick') lane.window = Math.min(lane.window + 1, MAX_WINDOW);
    if (pace === 'slow') lane.window = Math.ceil(lane.window / 2);
    if (lane.flying === 0 && lane.waiting.size === 0) this.#lanes.delete(tenant);
    this.#reconsider(lane);
  }

  #reconsider(lane: Lane<Job>): void {
    if (lane.waiting.size > 0 && lane.flying < lane.window) this.#ready.add(lane);
    else this.#ready.delete(lane);
  }
}
