import {
  type Copy,
  digest,
  Hold,
  type KindRef,
  kindKey,
  linkKeys,
  type Marks,
  markKeys,
  type Occupant,
  type Place,
  PolicyInput,
  Schedule,
  Use,
} from '@kascade/api';
import type { KubeObject, ManagedFields, Metadata } from '@kascade/kube';
import { contentOf, ownedDigestOf } from './content.ts';
import { clipped } from './depth.ts';
import { MARKS_MANAGER, readMark, selfOf } from './marks.ts';
import { orderOf } from './order.ts';
import { CONTENT_MANAGER, entriesOf, SYNCAGENT_MANAGER } from './ownership.ts';
import { valueAt } from './paths.ts';
import { referencesOf } from './references.ts';
import { repairsOn } from './repairs.ts';
import { statusDigestOf } from './status.ts';
import { isTool, ownsMetadata } from './writers.ts';

/** Where a source is, less its kind. */
export interface SourceName {
  workspace: string;
  namespace: string;
  name: string;
}

/** What is needed to send a service-origin object back. */
export interface Original {
  digest: string;
  labels?: Record<string, string>;
  owners: string[];
}

/** An object on the service cluster. `of` is the source that it is linked to, or held for. */
export type ServiceObject =
  | { copy: Copy; of: SourceName; occupant?: undefined; original?: undefined }
  | { occupant: Occupant; of?: SourceName; original?: Original; copy?: undefined };

export const placeOf = (object: ServiceObject): Place => (object.copy ?? object.occupant).place;

export interface DescribeOptions {
  /** The object's own kind, where that is not the source's. */
  as?: KindRef;
  /** `kind` is the object's own, and it counts as a copy whichever kind its source has. */
  anySourceKind?: boolean;
  /** The field paths that name service-origin related objects. */
  paths?: readonly string[];
  /** Objects of this kind can be sent back. */
  returnable?: boolean;
}

const LINKERS = [CONTENT_MANAGER, MARKS_MANAGER, SYNCAGENT_MANAGER];

const Uses = Use.array();

/** A remembered policy that is damaged reads as an unknown option, which holds destructive steps. */
const DAMAGED_POLICY = { syncOptions: `${markKeys.policy} is damaged`, labelKeys: [] };

/**
 * An operator may put labels that a tenant chose on the objects that it makes and owns. Those are no link. A copy that
 * was restored from a backup is told from them by who wrote its link: a tool, or another than who gave it an owner.
 */
function isMadeByOperator(object: KubeObject): boolean {
  if (!object.metadata.ownerReferences?.length) return false;
  const entries = entriesOf(object);
  const linkers = entries.filter((entry) => ownsMetadata(entry, 'labels', linkKeys.agentLabel));
  if (linkers.some((entry) => isTool(entry) || LINKERS.includes(entry.manager ?? ''))) return false;
  const owners = entries.filter(({ fieldsV1 }) => valueAt(fieldsV1, ['f:metadata', 'f:ownerReferences']));
  const isLinker = ({ manager }: ManagedFields) => linkers.some((entry) => entry.manager === manager);
  return linkers.length === 0 || owners.length === 0 || owners.some(isLinker);
}

/** A copy from before the mark was written without settings, in the version that its managedFields name. */
const basisOn = (copy: KubeObject): string =>
  copy.metadata.annotations?.[markKeys.basis] ?? entriesOf(copy, CONTENT_MANAGER)[0]?.apiVersion ?? 'unknown';

/** By key: the kind of a copy's source. */
const sourceKindOn = (own: KindRef, { annotations }: Metadata): string =>
  annotations?.[markKeys.sourceKind] ?? kindKey(own);

function linkOf(source: KindRef, kind: KindRef, object: KubeObject): Occupant['link'] {
  const { metadata } = object;
  const { labels = {}, annotations = {}, namespace = '' } = metadata;
  const agent = labels[linkKeys.agentLabel];
  const name = annotations[linkKeys.name];
  const self = annotations[markKeys.self];
  if (!agent || !name || (self && self !== selfOf(kind, { namespace, name: metadata.name }))) return undefined;
  if (isMadeByOperator(object)) return undefined;
  const legacy = labels[markKeys.setLabel] === undefined;
  // api-syncagent records no kind.
  const isOfOtherKind = !legacy && sourceKindOn(kind, metadata) !== kindKey(source);
  return {
    agent,
    legacy,
    ...(isOfOtherKind && { kind: sourceKindOn(kind, metadata) }),
    workspace: labels[linkKeys.workspaceLabel] ?? '',
    namespace: annotations[linkKeys.namespace] ?? '',
    name,
  };
}

function stateOf({ uid, labels = {}, annotations = {} }: Metadata): Pick<Marks, 'state' | 'schedule'> {
  const state = labels[markKeys.stateLabel];
  if (state === undefined || state === 'stray') return { state };
  const schedule = state === 'scheduled' ? readMark(Schedule, annotations[markKeys.schedule]) : undefined;
  // Whatever else someone wrote there, they meant to keep the copy. A schedule that is damaged, or another's, orders nothing.
  return schedule && schedule.uid === uid ? { state: 'scheduled', schedule } : { state: 'retained' };
}

/** Reduces an object on the service cluster to what policy may know of it, as the sources of `kind` see it. */
export function describeServiceObject(
  agent: string,
  kind: KindRef,
  whole: KubeObject,
  options: DescribeOptions = {},
): ServiceObject {
  const object = clipped(whole);
  const { metadata } = object;
  const { labels = {}, annotations = {} } = metadata;
  const { as } = options;
  const link = linkOf(kind, as ?? kind, object);
  const set = labels[markKeys.setLabel];
  const { uid, resourceVersion, finalizers, deletionTimestamp: deletedAt } = metadata;
  const place: Place = { namespace: metadata.namespace ?? '', name: metadata.name };
  if (as) place.as = as;
  const hold = readMark(Hold, annotations[markKeys.hold]);
  const approved = annotations[markKeys.approved]?.trim();
  const holdsCopies = (kindKey(kind) === 'Namespace' && markKeys.holdsCopiesLabel in labels) || undefined;

  if (link?.agent !== agent || (link.kind && !options.anySourceKind) || set === undefined) {
    const claimant = hold?.claimant?.agent === agent ? hold.claimant.object : undefined;
    const claimed = claimant && kindKey(claimant) === kindKey(kind) ? claimant : undefined;
    const returnable = options.returnable && !link && !deletedAt;
    return {
      occupant: { uid, resourceVersion, deletedAt, place, hold, approved, holdsCopies, link },
      of: link?.legacy ? link : claimed,
      original: returnable
        ? {
            digest: digest(contentOf(kindKey(as ?? kind), object)),
            labels: metadata.labels,
            owners: (metadata.ownerReferences ?? []).map((it) => it.uid),
          }
        : undefined,
    };
  }

  const remembered = annotations[markKeys.policy];
  const written = annotations[markKeys.digest];
  const copy: Copy = {
    uid,
    resourceVersion,
    deletedAt,
    finalizers,
    place,
    digest: written,
    drifted: ownedDigestOf(object) !== (annotations[markKeys.storedDigest] ?? written),
    contested: repairsOn(object)?.contested,
    authored: annotations[markKeys.authoredDigest],
    basis: basisOn(object),
    statusDigest: statusDigestOf(object),
    hold,
    approved,
    marks: {
      set,
      policy:
        remembered === undefined ? { labels: metadata.labels } : (readMark(PolicyInput, remembered) ?? DAMAGED_POLICY),
      uses: readMark(Uses, annotations[markKeys.uses]),
      keptFor: annotations[markKeys.keptFor]?.split(','),
      leftOwners: annotations[markKeys.leftOwners] === 'true' || undefined,
      related: labels[markKeys.relatedLabel] === 'true' || undefined,
      ...stateOf(metadata),
    },
  };
  if (options.paths?.length) Object.assign(copy, referencesOf(object, options.paths));
  if (metadata.ownerReferences?.length)
    copy.owners = metadata.ownerReferences.map(({ apiVersion, kind, name, uid }) => ({ apiVersion, kind, name, uid }));
  const order = orderOf(metadata);
  if (order) copy.order = order;
  if (annotations[markKeys.mappedDigest]) copy.mapped = annotations[markKeys.mappedDigest];
  if (holdsCopies) copy.holdsCopies = true;
  if (annotations[markKeys.retainedFrom]) copy.retainedFrom = annotations[markKeys.retainedFrom];
  return { copy, of: link };
}
