import { SyncRequestSpec, SyncRequestStatus } from '@kascade/api';
import type { View } from '@kascade/inventory';
import type { KubeObject } from '@kascade/kube';
import { type Progress, readProgress } from './progress.ts';
import { stateOf } from './targets.ts';

/** Recording a request's targets takes a moment, unless a list is slow or its status cannot be written. */
const MAX_FREEZE_MS = 10_000;

export interface OpenRequest {
  object: KubeObject;
  spec: SyncRequestSpec;
  /** Absent until the first replica has recorded its targets, as is `progress`. */
  status: SyncRequestStatus | undefined;
  progress: Progress | undefined;
  /** The states of the targets that are still to do. Absent until all shards have recorded: it may yet be too large. */
  pending: Set<string> | undefined;
}

/** The SyncRequests that have not ended. */
export class Requests {
  /** Undefined until they have been listed. */
  open: OpenRequest[] | undefined;
  /** By a request's UID, from the first time that it held an object back. */
  readonly #freezes = new Map<string, 'frozen' | 'thawed'>();

  /** `onThaw` is called when a freeze has run out. */
  constructor(private readonly onThaw: () => void) {}

  replace(objects: KubeObject[]): void {
    // A list comes in the order of the names.
    const madeAt = ({ metadata }: KubeObject) => Date.parse(metadata.creationTimestamp ?? '');
    this.open = objects
      .toSorted((a, b) => madeAt(a) - madeAt(b))
      .flatMap((object) => {
        const spec = SyncRequestSpec.safeParse(object.spec).data;
        const status = SyncRequestStatus.safeParse(object.status).data;
        const ended = object.status !== undefined && status?.phase !== 'Running' && status?.phase !== 'Held';
        if (!spec || ended) return [];
        const progress = status && readProgress(status);
        const pending = progress && !progress.unrecorded ? new Set(progress.targets.map((it) => it.state)) : undefined;
        return { object, spec, status, progress, pending };
      });
    const uids = new Set(this.open.map(({ object }) => object.metadata.uid));
    for (const uid of this.#freezes.keys()) if (!uids.has(uid)) this.#freezes.delete(uid);
  }

  /** A request has yet to record its targets, so the set's objects stay as they are, for a limited time. */
  freezes(set: string | undefined): boolean {
    return (
      !this.open ||
      this.open.some(({ object, spec, pending }) => spec.set === set && !pending && this.#isFrozen(object.metadata.uid))
    );
  }

  #isFrozen(uid: string): boolean {
    if (!this.#freezes.has(uid)) {
      this.#freezes.set(uid, 'frozen');
      setTimeout(() => this.#thaw(uid), MAX_FREEZE_MS).unref();
    }
    return this.#freezes.get(uid) === 'frozen';
  }

  #thaw(uid: string): void {
    if (!this.#freezes.has(uid)) return;
    this.#freezes.set(uid, 'thawed');
    this.onThaw();
  }

  /** The view, with the newest request that has the object among its targets. */
  attach(view: View): View {
    const ofSet = this.open?.filter(({ spec }) => spec.set === view.set?.name) ?? [];
    const state = ofSet.length > 0 ? stateOf(view) : '';
    const request = ofSet.findLast(({ pending }) => pending?.has(state));
    if (!request) return view;
    const { prune, replace, force, adopt } = request.spec;
    const { name, uid } = request.object.metadata;
    return {
      ...view,
      facts: { ...view.facts, request: { name, uid, prune, replace, force, adopt } },
    };
  }
}
