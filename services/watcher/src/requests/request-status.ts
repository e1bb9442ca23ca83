import { formatObject, type Outcome, objectKey, type SyncRequestStatus, sameJson, syncRequestKind } from '@kascade/api';
import { shardOf, type Tracker, type View } from '@kascade/inventory';
import type { Client } from '@kascade/kube';
import { assess, decide, isOutOfSync, matchesFacts } from '@kascade/rules';
import { isListing } from '../listing.ts';
import { patchOwn } from '../patch-own.ts';
import { FULL_MASK, maskOf } from '../shards/mask.ts';
import type { Shards } from '../shards/shards.ts';
import type { StatusCache, Unsettled } from '../status-cache.ts';
import { advance, type Evidence } from './advance.ts';
import { failure, type TargetResult, writeProgress } from './progress.ts';
import { endRecording, isOverdue, record } from './recording.ts';
import type { OpenRequest, Requests } from './requests.ts';
import { TargetIndex } from './target-index.ts';
import { stateOf, targetOf } from './targets.ts';

/** Lets the watches show what was changed just before the request was made. */
const SETTLE_MS = 300;
/** A set that is applied together with its request may come a moment later. */
const SET_GRACE_MS = 3000;
/** A list fails for a moment when a server restarts, and before a kind that has gone is known to be missing. */
const LIST_GRACE_MS = 5000;

interface Notes {
  /** When the request was first seen. */
  since: number;
  /** By object: those that ended without the step that it asked for. */
  results: Map<string, TargetResult & { state: string }>;
  objects: TargetIndex;
}

/** Records each SyncRequest's targets in the served shards, then their progress. Replicas share a status by compare-and-swap. */
export class RequestReporter {
  /** By a request's UID. */
  readonly #notes = new Map<string, Notes>();

  constructor(
    private readonly service: Client,
    private readonly tracker: Tracker,
    private readonly statusCache: StatusCache,
    private readonly requests: Requests,
    private readonly shards: Pick<Shards, 'served' | 'serves' | 'leading' | 'awake'>,
  ) {}

  noteOutcome({ request, object, action, result, message, decision }: Outcome): void {
    const targetResult =
      result === 'refused'
        ? 'failed'
        : result === 'nothing' || (action === 'keep' && result === 'done')
          ? 'skipped'
          : undefined;
    const open = targetResult && this.requests.open?.find((it) => it.object.metadata.name === request);
    const view = open && this.shards.serves(object) && this.tracker.inventory.snapshot.view(object);
    if (!open || !view) return;
    const facts = decision?.observation.facts ?? view.facts;
    const now = this.requests.attach(view).facts;
    const isWaiting = result === 'nothing' && assess(now, view.configuration).waiting;
    // Policy had no step then, and has one now: a wait has ended since the Observation. A suspension would hide that.
    const hadNoStep = result === 'nothing' && (action === 'none' || action === 'status');
    const isOutdated = hadNoStep && (view.set?.spec.suspend || decide(now, view.configuration).step.action !== 'none');
    if (facts.copy?.deletedAt || isWaiting || isOutdated) return;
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
      const status = this.shards.awake && this.#statusOf(request);
      if (status && !sameJson(status, request.status))
        await patchOwn(this.service, syncRequestKind, request.object, { status });
    }
  }

  #notesOn({ object }: OpenRequest): Notes {
    const notes = this.#notes.get(object.metadata.uid) ?? {
      since: Date.now(),
      results: new Map(),
      objects: new TargetIndex(this.statusCache, this.shards),
    };
    this.#notes.set(object.metadata.uid, notes);
    return notes;
  }

  #outOfSync({ spec }: OpenRequest): { view: View; unsettled: Unsettled }[] {
    return this.statusCache.unsettledIn(spec.set).flatMap((unsettled) => {
      const view = isOutOfSync(unsettled.status) && this.tracker.inventory.snapshot.view(unsettled.object);
      return view && (!spec.selector || matchesFacts(spec.selector, view.facts)) ? { view, unsettled } : [];
    });
  }

  #evidenceOn(request: OpenRequest): Evidence {
    const { results, objects } = this.#notesOn(request);
    const { settled } = this.tracker;
    const outOfSync = new Map(this.#outOfSync(request).map(({ view, unsettled }) => [stateOf(view), unsettled]));
    const ended = new Map([...results.values()].map(({ state, ...result }) => [state, result]));
    const shardOfTarget: Evidence['shardOf'] = (target) => {
      const object = outOfSync.get(target.state)?.object;
      return object ? shardOf(object) : objects.shardOf(target);
    };
    return {
      served: maskOf(this.shards.served),
      ended,
      outOfSync,
      whereaboutsOf: (target) => objects.whereaboutsOf(target, settled),
      shardOf: settled ? shardOfTarget : undefined,
    };
  }

  #statusOf(request: OpenRequest): SyncRequestStatus | undefined {
    const { spec, status, progress } = request;
    const notes = this.#notesOn(request);
    const ageMs = Date.now() - notes.since;
    const { catalog } = this.tracker.inventory.snapshot;
    if (catalog.foreign.includes(spec.set)) return undefined;
    const set = catalog.get(spec.set);
    if (!set) {
      const isMissing = ageMs > SET_GRACE_MS && this.tracker.settled && this.shards.leading;
      return isMissing ? failure(`there is no CopySet named ${spec.set}`, status) : undefined;
    }
    const suspended = set.spec.suspend === true;
    if (progress && isOverdue(progress)) return writeProgress(endRecording(progress), suspended);
    const served = maskOf(this.shards.served);
    const toRecord = (progress?.unrecorded ?? FULL_MASK) & served;
    if (!(request.pending ? served : toRecord)) return undefined;
    if (isListing(this.tracker, set)) return undefined;

    const failed = this.tracker.inventory.snapshot
      .kinds(set)
      .flatMap(({ problems }) => problems)
      .find(({ state }) => state === 'failed');
    // Objects that cannot be seen must not be counted as done.
    if (failed && (request.pending || ageMs < LIST_GRACE_MS)) return undefined;
    if (failed) return failure(`what is out of sync cannot be told: ${failed.message}`);

    if (progress && request.pending) return writeProgress(advance(progress, this.#evidenceOn(request)), suspended);
    if (ageMs < SETTLE_MS) return undefined;
    const views = this.#outOfSync(request).map(({ view }) => view);
    // A target stands for its object's state, which changes when something that was passed over has been read.
    if (!views.every(({ facts }) => this.tracker.inventory.complete(facts.object))) return undefined;
    for (const { facts } of views) notes.objects.add(facts.object);
    return record(progress, served, views.map(targetOf));
  }
}
