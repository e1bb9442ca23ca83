import {
  formatObject,
  MAX_REQUEST_TARGETS,
  type Outcome,
  objectKey,
  type SyncRequestStatus,
  sameJson,
  syncRequestKind,
} from '@kascade/api';
import type { Tracker, View } from '@kascade/inventory';
import type { Client } from '@kascade/kube';
import { assess, isOutOfSync, matchesFacts } from '@kascade/rules';
import { isListing } from './listing.ts';
import { patchOwn } from './patch-own.ts';
import { advance, conclude, type TargetResult, type Whereabouts } from './request-progress.ts';
import type { OpenRequest, Requests } from './requests.ts';
import type { StatusCache, Unsettled } from './status-cache.ts';
import { formatTarget, objectDigestOf, stateOf, type Target } from './targets.ts';

/** Lets the watches show what was changed just before the request was made. */
const SETTLE_MS = 300;
/** A set that is applied together with its request may come a moment later. */
const SET_GRACE_MS = 3000;
/** A list fails for a moment when a server restarts, and before a kind that has gone is known to be missing. */
const LIST_GRACE_MS = 5000;

const blank = { total: 0, done: 0, held: 0, skipped: 0, failed: 0, results: [], pending: [] };

interface Notes {
  /** When the request was first seen. */
  since: number;
  /** By object: those that ended without the step that it asked for. */
  results: Map<string, TargetResult & { state: string }>;
  /** By digest: the key of each object that may be a target, and its name if it was seen out of sync. */
  objects?: Map<string, { key: string; name?: string }>;
}

/** Records each SyncRequest's targets, then its progress. */
export class RequestReporter {
  /** By a request's UID. */
  readonly #notes = new Map<string, Notes>();

  constructor(
    private readonly service: Client,
    private readonly tracker: Tracker,
    private readonly statusCache: StatusCache,
    private readonly requests: Requests,
  ) {}

  noteOutcome({ request, object, action, result, message, decision }: Outcome): void {
    const targetResult =
      result === 'refused'
        ? 'failed'
        : result === 'nothing' || (action === 'keep' && result === 'done')
          ? 'skipped'
          : undefined;
    const open = targetResult && this.requests.open?.find((it) => it.object.metadata.name === request);
    const view = open && this.tracker.inventory.snapshot.view(object);
    if (!open || !view) return;
    const facts = decision?.observation.facts ?? view.facts;
    const isWaiting = result === 'nothing' && assess(this.requests.attach(view).facts, view.configuration).waiting;
    if (facts.copy?.deletedAt || isWaiting) return;
    this.#notesOn(open).results.set(objectKey(object), {
      state: stateOf({ ...view, facts }),
      object: formatObject(object),
      result: targetResult,
      message,
    });
  }

  async report(): Promise<void> {
    const open = this.requests.open ?? [];
    for (const uid of this.#notes.keys())
      if (!open.some(({ object }) => object.metadata.uid === uid)) this.#notes.delete(uid);
    for (const request of open) {
      const status = this.#statusOf(request);
      if (status && !sameJson(status, request.status))
        await patchOwn(this.service, syncRequestKind, request.object, { status });
    }
  }

  #notesOn({ object }: OpenRequest): Notes {
    const notes = this.#notes.get(object.metadata.uid) ?? { since: Date.now(), results: new Map() };
    this.#notes.set(object.metadata.uid, notes);
    return notes;
  }

  #outOfSync({ spec }: OpenRequest): { view: View; unsettled: Unsettled }[] {
    return this.statusCache.unsettledIn(spec.set).flatMap((unsettled) => {
      const view = isOutOfSync(unsettled.status) && this.tracker.inventory.snapshot.view(unsettled.object);
      return view && (!spec.selector || matchesFacts(spec.selector, view.facts)) ? { view, unsettled } : [];
    });
  }

  #whereaboutsOf({ object = '' }: Target, notes: Notes): Whereabouts | undefined {
    if (!notes.objects) {
      // Another replica has recorded the targets.
      if (!this.tracker.settled) return undefined;
      notes.objects = new Map([...this.statusCache.keys()].map((key) => [objectDigestOf(key), { key }]));
    }
    const { key = '', name } = notes.objects.get(object) ?? {};
    const status = this.statusCache.statusOf(key);
    if (!status && !this.tracker.settled) return undefined;
    return { status, unsettled: this.statusCache.unsettled.get(key), name };
  }

  #statusOf(request: OpenRequest): SyncRequestStatus | undefined {
    const { spec, status } = request;
    const notes = this.#notesOn(request);
    const ageMs = Date.now() - notes.since;
    const { catalog } = this.tracker.inventory.snapshot;
    if (catalog.foreign.includes(spec.set)) return undefined;
    const set = catalog.get(spec.set);
    const fail = (message: string): SyncRequestStatus => ({
      ...(status ?? blank),
      phase: 'Failed',
      message,
      pending: [],
    });
    if (!set)
      return ageMs > SET_GRACE_MS && this.tracker.settled ? fail(`there is no CopySet named ${spec.set}`) : undefined;
    if (isListing(this.tracker, set)) return undefined;

    const failed = this.tracker.inventory.snapshot
      .kinds(set)
      .flatMap(({ problems }) => problems)
      .find(({ state }) => state === 'failed');
    // Objects that cannot be seen must not be counted as done.
    if (failed && (status || ageMs < LIST_GRACE_MS)) return undefined;
    if (failed) return fail(`what is out of sync cannot be told: ${failed.message}`);

    const outOfSync = this.#outOfSync(request);
    if (!status) {
      if (ageMs < SETTLE_MS) return undefined;
      if (outOfSync.length > MAX_REQUEST_TARGETS) {
        return fail(
          `${outOfSync.length} objects are out of sync, and a request takes ${MAX_REQUEST_TARGETS}: narrow it with a selector`,
        );
      }
      notes.objects = new Map(
        outOfSync.map(({ unsettled: { object } }) => {
          const key = objectKey(object);
          return [objectDigestOf(key), { key, name: formatObject(object) }];
        }),
      );
      const pending = outOfSync.map(({ view }) => formatTarget(view));
      return conclude({ ...blank, total: pending.length, pending }, false);
    }

    const counts = advance(status, {
      ended: new Map([...notes.results.values()].map(({ state, ...result }) => [state, result])),
      outOfSync: new Map(outOfSync.map(({ view, unsettled }) => [stateOf(view), unsettled])),
      whereaboutsOf: (target) => this.#whereaboutsOf(target, notes),
    });
    return conclude(counts, set.spec.suspend === true);
  }
}
