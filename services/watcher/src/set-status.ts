import {
  type CopyKind,
  type CopySetStatus,
  copySetKind,
  type KindRef,
  kindKey,
  SET_FINALIZER,
  sameJson,
} from '@kascade/api';
import { copyKindKey, recordRetainedKinds, type SetEntry, type Tracker } from '@kascade/inventory';
import type { Client } from '@kascade/kube';
import { configurationWarnings, kindsInSpec } from '@kascade/rules';
import { renewalsOf } from './budget-renewal.ts';
import { copyKindsToRecord } from './copy-kinds.ts';
import { hasDrained, retainedKindsOf } from './drain.ts';
import { countOf, type Failures, firstObjects } from './failures.ts';
import { isListing } from './listing.ts';
import { patchOwn } from './patch-own.ts';
import { readinessOf } from './readiness.ts';
import type { StatusCache } from './status-cache.ts';

const MAX_FAILURES = 10;
const COUNTS_EVERY_MS = 1000;
/** A kind must stay drained this long, so that a write that was under way has shown up. */
const DRAIN_GRACE_MS = 1000;

/** Keeps each set's finalizer and status. */
export class SetReporter {
  #countedAt = 0;
  /** By set and kind. */
  readonly #drainedSince = new Map<string, number>();

  constructor(
    private readonly service: Client,
    private readonly tracker: Tracker,
    private readonly statusCache: StatusCache,
    private readonly failures: Pick<Failures, 'all'>,
  ) {}

  async report(): Promise<void> {
    const recount = Date.now() - this.#countedAt >= COUNTS_EVERY_MS;
    if (recount) this.#countedAt = Date.now();
    const results = await Promise.allSettled(
      this.tracker.inventory.snapshot.catalog.sets.map((set) => this.#reportOn(set, recount)),
    );
    for (const result of results) if (result.status === 'rejected') throw result.reason;
  }

  async #reportOn(set: SetEntry, recount: boolean): Promise<void> {
    const { finalizers = [], generation } = set.object.metadata;
    const patch = (body: Parameters<typeof patchOwn>[3]) => patchOwn(this.service, copySetKind, set.object, body);
    // A suspended set gets none, or `kascade detach` could not take it off.
    if (!set.protected && !set.deleting && !set.spec.suspend)
      return patch({ metadata: { finalizers: [...finalizers, SET_FINALIZER] } });

    if (isListing(this.tracker, set)) return;

    const kinds = this.#kindsOf(set);
    if (set.deleting && set.protected && kinds.length === 0) {
      const { snapshot } = this.tracker.inventory;
      await recordRetainedKinds(this.service, snapshot.identity.agentNamespace, retainedKindsOf(snapshot, set, []));
      return patch({ metadata: { finalizers: finalizers.filter((it) => it !== SET_FINALIZER) } });
    }
    if (!recount && sameJson(kinds, set.status.kinds) && set.status.observedGeneration === generation) return;
    const copyKinds = this.#copyKindsOf(set, kinds);

    const { budget: _budget, exhaustedTenants: _tenants, ...current } = set.status;
    const { snapshot } = this.tracker.inventory;
    const retained = retainedKindsOf(snapshot, set, kinds);
    const retainedKinds = retained.length > 0 || current.retainedKinds ? retained : undefined;
    const status = { ...this.#summaryOf(set), observedGeneration: generation, kinds, copyKinds, retainedKinds };
    const renewals = renewalsOf(snapshot, set);
    const forgotten = current.copyKinds && !copyKinds ? { copyKinds: null } : undefined;
    if (renewals || !sameJson(status, current)) await patch({ status: { ...status, ...forgotten, ...renewals } });
  }

  #summaryOf(set: SetEntry): CopySetStatus {
    const readiness = readinessOf(this.tracker, set);
    const earlier = set.status.conditions?.find(({ type, status }) => type === 'Ready' && status === readiness.status);
    const lastTransitionTime = earlier?.lastTransitionTime ?? new Date().toISOString().replace(/\.\d+Z/, 'Z');
    const failures = this.failures.all().filter((group) => group.set === set.name);
    return {
      ...this.statusCache.countsIn(set.name),
      failing: countOf(failures),
      failures: firstObjects(failures, MAX_FAILURES),
      warnings: configurationWarnings(set.configuration, this.tracker.inventory.snapshot).slice(0, MAX_FAILURES),
      conditions: [{ type: 'Ready', ...readiness, lastTransitionTime }],
    };
  }

  /** A kind is recorded before anything of it is written, and forgotten once it is unwanted and drained. */
  #kindsOf(set: SetEntry): KindRef[] {
    const wanted = new Set(set.deleting ? [] : kindsInSpec(set.spec).map(kindKey));
    const recorded = new Set(set.status.kinds?.map(kindKey));
    const all = [...set.kinds.values()].filter(
      (kind) => recorded.has(kindKey(kind)) || (wanted.has(kindKey(kind)) && this.#isServed(kind)),
    );
    const needed = all.filter((kind) => !this.#staysDrained(set, kind, wanted.has(kindKey(kind))));
    // A retained copy may be owned by a copy of another kind that has yet to go, or be in one.
    return set.deleting && needed.length > 0 ? all : needed;
  }

  #copyKindsOf(set: SetEntry, kinds: KindRef[]): CopyKind[] | undefined {
    const isOver = (pair: CopyKind, seemsOver: boolean) => this.#hasLasted(set, copyKindKey(pair), seemsOver);
    const all = kinds.flatMap((kind) => copyKindsToRecord(this.tracker.inventory.snapshot, set, kind, isOver));
    return all.length > 0 ? all : undefined;
  }

  #isServed(kind: KindRef): boolean {
    const status = this.tracker.inventory.snapshot.kind(kindKey(kind));
    return status?.service.state === 'listed' && [...status.sources.values()].some(({ state }) => state === 'listed');
  }

  #staysDrained(set: SetEntry, kind: KindRef, wanted: boolean): boolean {
    const isDrained = !wanted && !set.problem && hasDrained(this.tracker.inventory.snapshot, set, kind);
    return this.#hasLasted(set, kindKey(kind), isDrained);
  }

  #hasLasted(set: SetEntry, what: string, isDrained: boolean): boolean {
    const key = `${set.object.metadata.uid} ${what}`;
    if (!isDrained) {
      this.#drainedSince.delete(key);
      return false;
    }
    const since = this.#drainedSince.get(key) ?? Date.now();
    this.#drainedSince.set(key, since);
    return Date.now() - since >= DRAIN_GRACE_MS;
  }
}
