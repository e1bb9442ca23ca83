import type { ObjectRef } from '@kascade/api';

const FIRST_WINDOW = 4;
/** Of an executor's 64 slots, a tenant may have half, and while no other has work all but two first windows. */
const MAX_WINDOW = 32;
const MAX_LONE_WINDOW = 56;

interface TenantQueue<Item> {
  waiting: Set<Item>;
  /** Those of `waiting` that go before the others. */
  first: Set<Item>;
  inFlight: number;
  window: number;
}

/** A tenant is a workspace on kcp, and a namespace elsewhere. */
const tenantOf = ({ workspace, namespace }: ObjectRef) => workspace || namespace;

/**
 * A queue in which tenants take turns. Each may have only a window of items in flight, which grows while its items
 * end quickly and shrinks when they do not. So a tenant whose writes hang holds few of the executors' slots.
 */
export class FairQueue<Item extends { object: ObjectRef }> {
  inFlight = 0;
  readonly #queues = new Map<string, TenantQueue<Item>>();
  /** Those with a waiting item and room for it, in the order of their turns. */
  readonly #ready = new Set<TenantQueue<Item>>();

  add(item: Item, { first = false } = {}): void {
    const tenant = tenantOf(item.object);
    const queue = this.#queues.get(tenant) ?? {
      waiting: new Set(),
      first: new Set(),
      inFlight: 0,
      window: FIRST_WINDOW,
    };
    this.#queues.set(tenant, queue);
    queue.waiting.add(item);
    if (first) queue.first.add(item);
    this.#reconsider(queue);
  }

  /** The next item, which is in flight until {@link done} is called for it. */
  take(): Item | undefined {
    const [queue] = this.#ready;
    const [item] = (queue?.first.size ? queue.first : queue?.waiting) ?? [];
    if (!queue || !item) return undefined;
    queue.waiting.delete(item);
    queue.first.delete(item);
    queue.inFlight++;
    this.inFlight++;
    this.#ready.delete(queue);
    this.#reconsider(queue);
    return item;
  }

  done(item: Item, pace?: 'quick' | 'slow'): void {
    const tenant = tenantOf(item.object);
    const queue = this.#queues.get(tenant);
    if (!queue) return;
    queue.inFlight--;
    this.inFlight--;
    const limit = this.#queues.size === 1 ? MAX_LONE_WINDOW : MAX_WINDOW;
    if (pace === 'quick') queue.window = Math.min(queue.window + 1, limit);
    if (pace === 'slow') queue.window = Math.ceil(queue.window / 2);
    if (queue.inFlight === 0 && queue.waiting.size === 0) this.#queues.delete(tenant);
    this.#reconsider(queue);
  }

  #reconsider(queue: TenantQueue<Item>): void {
    if (queue.waiting.size > 0 && queue.inFlight < queue.window) this.#ready.add(queue);
    else this.#ready.delete(queue);
  }
}
