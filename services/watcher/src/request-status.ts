import {
  formatObject,
  MAX_REQUEST_TARGETS,
  type Outcome,
  objectKey,
  type SyncRequestStatus,
  sameJson,
  syncRequestKind,
} from '@kascade/api';
import { type Tracker, viewOf } from '@kascade/inventory';
import type { Client } from '@kascade/kube';
import { isOutOfSync, matchesFacts } from '@kascade/rules';
import { patchOwn } from './patch-own.ts';
import { type OpenRequest, type Requests, targetOf } from './requests.ts';
import type { StatusCache, Unsettled } from './status-cache.ts';

const MAX_RESULTS = 20;
/** Lets the watches show what was changed just before the request was made. */
const SETTLE_MS = 300;
/** A set that is applied together with its request may come a moment later. */
const SET_GRACE_MS = 3000;

type TargetResult = SyncRequestStatus['results'][number];
const blank = { total: 0, done: 0, held: 0, skipped: 0, failed: 0, results: [], pending: [] };

interface Notes {
  /** When the request was first seen. */
  since: number;
  /** By object: those that ended without the step that it asked for. */
  results: Map<string, TargetResult & { target: string }>;
  /** By target: the key of the object that it stood for. */
  objects: Map<string, string>;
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
    const view = open && viewOf(this.tracker.inventory, object);
    if (!open || !view) return;
    const facts = decision?.observation.facts ?? view.facts;
    if (facts.copy?.deletedAt) return;
    this.#notesOn(open).results.set(objectKey(object), {
      target: targetOf({ ...view, facts }),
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
      const status = this.tracker.settled ? this.#statusOf(request) : undefined;
      if (status && !sameJson(status, request.status))
        await patchOwn(this.service, syncRequestKind, request.object, { status });
    }
  }

  #notesOn({ object }: OpenRequest): Notes {
    const notes = this.#notes.get(object.metadata.uid) ?? { since: Date.now(), results: new Map(), objects: new Map() };
    this.#notes.set(object.metadata.uid, notes);
    return notes;
  }

  /** By target. */
  #outOfSync({ spec }: OpenRequest): Map<string, Unsettled> {
    const found = new Map<string, Unsettled>();
    for (const unsettled of this.statusCache.unsettledIn(spec.set)) {
      const view = isOutOfSync(unsettled.standing) && viewOf(this.tracker.inventory, unsettled.object);
      if (view && (!spec.selector || matchesFacts(spec.selector, view.facts))) found.set(targetOf(view), unsettled);
    }
    return found;
  }

  /** A re-create changes an object's target as the old copy goes, and is not done until there is a new one. */
  #lackingCopy(key: string | undefined): Unsettled | undefined {
    const unsettled = this.statusCache.unsettled.get(key ?? '');
    const facts = unsettled?.standing === 'pending' && viewOf(this.tracker.inventory, unsettled.object)?.facts;
    return facts && !facts.return && !facts.copy ? unsettled : undefined;
  }

  #statusOf(request: OpenRequest): SyncRequestStatus | undefined {
    const { spec, status } = request;
    const { since, results, objects } = this.#notesOn(request);
    const set = this.tracker.inventory.catalog.get(spec.set);
    const fail = (message: string): SyncRequestStatus => ({
      ...(status ?? blank),
      phase: 'Failed',
      message,
      pending: [],
    });
    if (!set) return Date.now() - since > SET_GRACE_MS ? fail(`there is no CopySet named ${spec.set}`) : undefined;

    const failed = this.tracker.inventory.feedsOf(set).find((feed) => feed.state === 'failed');
    // Objects that cannot be seen must not be counted as done.
    if (failed && 'problem' in failed)
      return status ? undefined : fail(`what is out of sync cannot be told: ${failed.problem}`);

    const outOfSync = this.#outOfSync(request);
    if (!status) {
      if (Date.now() - since < SETTLE_MS) return undefined;
      if (outOfSync.size > MAX_REQUEST_TARGETS) {
        return fail(
          `${outOfSync.size} objects are out of sync, and a request takes ${MAX_REQUEST_TARGETS}: narrow it with a selector`,
        );
      }
      for (const [target, { object }] of outOfSync) objects.set(target, objectKey(object));
      const pending = [...outOfSync.keys()];
      return conclude({ ...blank, total: pending.length, pending }, false);
    }

    const ended = new Map([...results.values()].map(({ target, ...targetResult }) => [target, targetResult]));
    const next = { ...status, held: 0, pending: [] as string[], results: [...status.results] };
    for (const target of status.pending) {
      const lacking = outOfSync.has(target) ? undefined : this.#lackingCopy(objects.get(target));
      const targetResult = ended.get(target) ?? failureOf(lacking);
      const unsettled = outOfSync.get(target) ?? lacking;
      if (targetResult) {
        next[targetResult.result]++;
        if (next.results.length < MAX_RESULTS) next.results.push(targetResult);
      } else if (unsettled) {
        next.pending.push(target);
        // An earlier hold counts only once the object has been decided under this request.
        const decided = unsettled.request !== undefined || status.phase === 'Held';
        if (unsettled.standing === 'held' && decided) next.held++;
      } else next.done++;
    }
    return conclude(next, set.spec.suspend === true);
  }
}

const failureOf = (unsettled: Unsettled | undefined): TargetResult | undefined =>
  unsettled?.failure
    ? { object: formatObject(unsettled.object), result: 'failed', message: unsettled.failure }
    : undefined;

function conclude(counts: Omit<SyncRequestStatus, 'phase' | 'message'>, suspended: boolean): SyncRequestStatus {
  const { total, done, held, skipped, failed, pending } = counts;
  const phase = pending.length > held ? 'Running' : held > 0 ? 'Held' : failed > 0 ? 'Failed' : 'Succeeded';
  const summary =
    total === 0
      ? 'nothing was out of sync'
      : `${done} done, ${held} held, ${skipped} skipped and ${failed} failed, of ${total}`;
  return { ...counts, phase, message: suspended && phase === 'Running' ? `${summary}; the set is suspended` : summary };
}
