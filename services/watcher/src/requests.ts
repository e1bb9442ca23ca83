import { SyncRequestSpec, SyncRequestStatus } from '@kascade/api';
import type { View } from '@kascade/inventory';
import type { KubeObject } from '@kascade/kube';
import { parseTarget, stateOf } from './targets.ts';

/** Recording a request's targets takes a moment, unless a list is slow or its status cannot be written. */
const MAX_FREEZE_MS = 10_000;

export interface OpenRequest {
  object: KubeObject;
  spec: SyncRequestSpec;
  /** Absent until its targets have been recorded. */
  status: SyncRequestStatus | undefined;
  /** The states of the targets that are still to do. */
  pending: Set<string>;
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
        return spec && !ended
          ? [{ object, spec, status, pending: new Set(status?.pending.map((it) => parseTarget(it).state)) }]
          : [];
      });
    const uids = new Set(this.open.map(({ object }) => object.metadata.uid));
    for (const uid of this.#freezes.keys()) if (!uids.has(uid)) this.#freezes.delete(uid);
  }

  /** A request has yet to record its targets, so the set's objects stay as they are, for a limited time. */
  freezes(set: string | undefined): boolean {
    return (
      !this.open ||
      this.open.some(({ object, spec, status }) => spec.set === set && !status && this.#isFrozen(object.metadata.uid))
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
    const request = ofSet.findLast(({ pending }) => pending.has(state));
    if (!request) return view;
    const { prune, replace, force, adopt } = request.spec;
    const { name, uid } = request.object.metadata;
    return {
      ...view,
      facts: { ...view.facts, request: { name, uid, prune, replace, force, adopt } },
    };
  }
}
