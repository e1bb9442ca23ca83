import { digest, objectKey, SyncRequestSpec, SyncRequestStatus } from '@kascade/api';
import type { View } from '@kascade/inventory';
import type { KubeObject } from '@kascade/kube';
import { fateOf } from '@kascade/rules';

export interface OpenRequest {
  object: KubeObject;
  spec: SyncRequestSpec;
  /** Absent until its targets have been recorded. */
  status: SyncRequestStatus | undefined;
  pending: Set<string>;
}

/** Stands for an object as it is now: with another copy, content or fate, it is no longer what was asked about. */
export function targetOf({ facts, configuration }: Pick<View, 'facts' | 'configuration'>): string {
  const { object, source, copy, occupant } = facts;
  return digest([objectKey(object), (copy ?? occupant)?.uid, source?.digest, fateOf(facts, configuration).wanted], 8);
}

/** The SyncRequests that have not ended. */
export class Requests {
  /** Undefined until they have been listed. */
  open: OpenRequest[] | undefined;

  replace(objects: KubeObject[]): void {
    // A list comes in the order of the names.
    const madeAt = ({ metadata }: KubeObject) => Date.parse(metadata.creationTimestamp ?? '');
    this.open = objects
      .toSorted((a, b) => madeAt(a) - madeAt(b))
      .flatMap((object) => {
        const spec = SyncRequestSpec.safeParse(object.spec).data;
        const status = SyncRequestStatus.safeParse(object.status).data;
        const ended = object.status !== undefined && status?.phase !== 'Running' && status?.phase !== 'Held';
        return spec && !ended ? [{ object, spec, status, pending: new Set(status?.pending) }] : [];
      });
  }

  /** A request has yet to record its targets, and the set's objects must stay as they are until it has. */
  freezes(set: string | undefined): boolean {
    return !this.open || this.open.some(({ spec, status }) => spec.set === set && !status);
  }

  /** The view, with the newest request that has the object among its targets. */
  attach(view: View): View {
    const ofSet = this.open?.filter(({ spec }) => spec.set === view.set?.name) ?? [];
    const target = ofSet.length > 0 ? targetOf(view) : '';
    const request = ofSet.findLast(({ pending }) => pending.has(target));
    if (!request) return view;
    const { prune, replace, force, adopt } = request.spec;
    const { name, uid } = request.object.metadata;
    return {
      ...view,
      facts: { ...view.facts, request: { name, uid, prune, replace, force, adopt } },
    };
  }
}
