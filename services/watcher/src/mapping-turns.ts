import { type ObjectRef, objectKey } from '@kascade/api';
import { tenantOf } from '@kascade/rules';
import { forgetOld } from './pacer.ts';

/** An ordinary mapping takes well under a millisecond, and one that reaches its limit over a hundred. */
const COSTLY_MS = 10;
/** After a turn, the watcher does other work for this many times as long as the turn took. */
const REST = 3;

/**
 * Guarantee 6. Mappings are evaluated as the watches report, on the one thread. A tenant who has had a costly one within
 * the last minute gets that no more: the objects of all such tenants take turns in a share of the time.
 */
export class MappingTurns {
  /** By tenant, the least recently costly first. */
  readonly #costly = new Map<string, { at: number }>();
  /** By tenant, whose turn is next first; then by key. */
  readonly #waiting = new Map<string, Map<string, ObjectRef>>();
  /** The key of the object whose turn it is. */
  #current: string | undefined;
  #timer: NodeJS.Timeout | undefined;

  /** `onTurn` must ask for the object's mapping again before it returns. */
  constructor(private readonly onTurn: (object: ObjectRef) => void) {}

  /** Undefined if the object has to wait. */
  admit<Answer>(object: ObjectRef, evaluate: () => Answer): Answer | undefined {
    const tenant = tenantOf(object);
    forgetOld(this.#costly);
    if (this.#costly.has(tenant) && objectKey(object) !== this.#current) {
      this.#enqueue(tenant, object);
      return undefined;
    }
    const began = performance.now();
    const answer = evaluate();
    if (performance.now() - began > COSTLY_MS) {
      this.#costly.delete(tenant);
      this.#costly.set(tenant, { at: Date.now() });
    }
    return answer;
  }

  #enqueue(tenant: string, object: ObjectRef): void {
    const objects = this.#waiting.get(tenant) ?? new Map<string, ObjectRef>();
    this.#waiting.set(tenant, objects.set(objectKey(object), object));
    this.#timer ??= setTimeout(() => this.#giveTurn()).unref();
  }

  #take(): ObjectRef | undefined {
    const [[tenant, objects] = []] = this.#waiting;
    const [object] = objects?.values() ?? [];
    if (tenant === undefined || !objects || !object) return undefined;
    objects.delete(objectKey(object));
    this.#waiting.delete(tenant);
    if (objects.size > 0) this.#waiting.set(tenant, objects);
    return object;
  }

  #giveTurn(): void {
    const object = this.#take();
    if (!object) {
      this.#timer = undefined;
      return;
    }
    const began = performance.now();
    this.#current = objectKey(object);
    this.onTurn(object);
    this.#current = undefined;
    this.#timer = setTimeout(() => this.#giveTurn(), REST * (performance.now() - began)).unref();
  }
}
