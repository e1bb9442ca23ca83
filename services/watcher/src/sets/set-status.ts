import {
  type CopySetStatus,
  copySetKind,
  type KindRef,
  kindKey,
  SET_FINALIZER,
  type SetTotals,
  sameJson,
} from '@kascade/api';
import { recordRetainedKinds, type SetEntry, type Tracker } from '@kascade/inventory';
import type { Client } from '@kascade/kube';
import { configurationWarnings, kindsInSpec } from '@kascade/rules';
import { countOf, firstObjects } from '../failures.ts';
import { isListing } from '../listing.ts';
import { patchOwn } from '../patch-own.ts';
import type { Census, SetCensus } from '../summaries/census.ts';
import type { Agreed, Consensus } from '../summaries/consensus.ts';
import { renewalsOf } from './budget-renewal.ts';
import { copyKindsToRecord } from './copy-kinds.ts';
import { retainedKindsOf } from './drain.ts';
import { readinessOf } from './readiness.ts';

const MAX_FAILURES = 10;
const COUNTS_EVERY_MS = 1000;

function countsOf({ objects, failures = [] }: SetTotals): CopySetStatus {
  const { synced = 0, held = 0, stray = 0, retained = 0, scheduled = 0 } = objects;
  const failing = { failing: countOf(failures), failures: firstObjects(failures, MAX_FAILURES) };
  return { synced, held, stray, retained, scheduled, ...failing };
}

/** Keeps each set's finalizer and status. It knows of objects only through the summaries. */
export class SetReporter {
  #countedAt = 0;

  constructor(
    private readonly service: Client,
    private readonly tracker: Tracker,
    private readonly census: Census,
    private readonly consensus: Consensus,
  ) {}

  async report(): Promise<void> {
    const recount = Date.now() - this.#countedAt >= COUNTS_EVERY_MS;
    if (recount) this.#countedAt = Date.now();
    let isCounted = false;
    const censusOf = (set: SetEntry) => {
      if (!isCounted) this.census.count();
      isCounted = true;
      return this.census.of(set);
    };
    const agreements = this.consensus.reach(this.tracker.inventory.snapshot.catalog.sets);
    const results = await Promise.allSettled(
      [...agreements].map(([set, agreed]) => this.#reportOn(set, agreed, recount, censusOf)),
    );
    for (const result of results) if (result.status === 'rejected') throw result.reason;
  }

  async #reportOn(set: SetEntry, agreed: Agreed, recount: boolean, censusOf: Census['of']): Promise<void> {
    const { finalizers = [], generation } = set.object.metadata;
    const patch = (body: Parameters<typeof patchOwn>[3]) => patchOwn(this.service, copySetKind, set.object, body);
    // A suspended set gets none, or `kascade detach` could not take it off.
    if (!set.protected && !set.deleting && !set.spec.suspend)
      return patch({ metadata: { finalizers: [...finalizers, SET_FINALIZER] } });

    if (isListing(this.tracker, set)) return;

    const { snapshot } = this.tracker.inventory;
    const kinds = this.#kindsOf(set, agreed);
    const retained = retainedKindsOf(set, kinds, agreed.drained);
    if (set.deleting && set.protected && kinds.length === 0) {
      await recordRetainedKinds(this.service, snapshot.identity.agentNamespace, retained);
      return patch({ metadata: { finalizers: finalizers.filter((it) => it !== SET_FINALIZER) } });
    }
    if (!recount && sameJson(kinds, set.status.kinds) && set.status.observedGeneration === generation) return;
    const pairs = kinds.flatMap((kind) => copyKindsToRecord(snapshot, set, kind, agreed));
    const copyKinds = pairs.length > 0 ? pairs : undefined;

    const { budget: _budget, exhaustedTenants: _tenants, ...current } = set.status;
    const retainedKinds = retained.length > 0 || current.retainedKinds ? retained : undefined;
    const standing = this.#standingOf(set, censusOf(set));
    const status = { ...current, ...standing, observedGeneration: generation, kinds, copyKinds, retainedKinds };
    const renewals = renewalsOf(set, agreed);
    const forgotten = current.copyKinds && !copyKinds ? { copyKinds: null } : undefined;
    if (renewals || !sameJson(status, current)) await patch({ status: { ...status, ...forgotten, ...renewals } });
  }

  /** Without a current census, the counts are left out, and so stay as they are. */
  #standingOf(set: SetEntry, census: SetCensus): CopySetStatus {
    const readiness = readinessOf(this.tracker, set, census);
    const earlier = set.status.conditions?.find(({ type, status }) => type === 'Ready' && status === readiness.status);
    const lastTransitionTime = earlier?.lastTransitionTime ?? new Date().toISOString().replace(/\.\d+Z/, 'Z');
    const { onKcp } = this.tracker.inventory.snapshot;
    const warningsIf = (asks: boolean) =>
      configurationWarnings(set.configuration, { onKcp, asksForOrder: () => asks }).slice(0, MAX_FAILURES);
    return {
      ...(census.current && census.totals && countsOf(census.totals)),
      warnings: warningsIf(census.totals?.asksForOrder ?? sameJson(warningsIf(true), set.status.warnings)),
      conditions: [{ type: 'Ready', ...readiness, lastTransitionTime }],
    };
  }

  /** A kind is recorded before anything of it is written, and forgotten once it is unwanted and drained. */
  #kindsOf(set: SetEntry, { drained }: Agreed): KindRef[] {
    const wanted = new Set(set.deleting ? [] : kindsInSpec(set.spec).map(kindKey));
    const recorded = new Set(set.status.kinds?.map(kindKey));
    const all = [...set.kinds.values()].filter(
      (kind) => recorded.has(kindKey(kind)) || (wanted.has(kindKey(kind)) && this.#isServed(kind)),
    );
    const needed = all.filter((kind) => !Object.hasOwn(drained, kindKey(kind)));
    // A retained copy may be owned by a copy of another kind that has yet to go, or be in one.
    return set.deleting && needed.length > 0 ? all : needed;
  }

  #isServed(kind: KindRef): boolean {
    const status = this.tracker.inventory.snapshot.kind(kindKey(kind));
    return status?.service.state === 'listed' && [...status.sources.values()].some(({ state }) => state === 'listed');
  }
}
