import { type Fields, isFields, type KubeObject, type ManagedFields, parseJson } from '@kascade/kube';
import { MARKS_MANAGER } from './marks.ts';
import { CONTENT_MANAGER, isLeaf, itemKeyOf, ownedPaths } from './ownership.ts';
import { valueAt } from './paths.ts';

export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
export const CLIENT_SIDE_APPLY = 'kubectl-client-side-apply';

/** Kubernetes' own components. k3s runs them all under one name. */
const CONTROL_PLANE =
  /^(kube-(apiserver|controller-manager|scheduler)|cloud-controller-manager|kubelet|k3s|clusterrole-aggregation-controller)$/;
/** Programs that write what a person tells them to. */
const TOOL = /^(kubectl|helm$|velero|k9s$|argocd|kustomize-controller$|helm-controller$|terraform|pulumi)/i;

export const isControlPlane = ({ manager = '' }: ManagedFields): boolean => CONTROL_PLANE.test(manager);
export const isTool = ({ manager = '' }: ManagedFields): boolean => TOOL.test(manager);

export const ownsMetadata = ({ fieldsV1 }: ManagedFields, field: 'labels' | 'annotations', key: string): boolean =>
  valueAt(fieldsV1, ['f:metadata', `f:${field}`, `f:${key}`]) !== undefined;

/** The entries of those who wrote content. What comes through `/status` is a report, even if it is an annotation. */
export const writersOf = ({ metadata }: KubeObject): ManagedFields[] =>
  (metadata.managedFields ?? []).filter(
    ({ manager, subresource, fieldsV1 = {} }) =>
      manager !== MARKS_MANAGER && subresource !== 'status' && !isLeaf(fieldsV1),
  );

export const otherWritersOf = (copy: KubeObject): ManagedFields[] =>
  writersOf(copy).filter(({ manager }) => manager !== CONTENT_MANAGER);

/** Whether a writer only added to another's object. managedFields name no creator, so that is whoever wrote the most. */
export function isSecondary(object: KubeObject, { manager }: ManagedFields): boolean {
  const writers = writersOf(object);
  const countOf = (name?: string) =>
    ownedPaths(
      object,
      writers.filter((it) => it.manager === name),
    ).filter((path) => path[1] !== 'finalizers').length;
  return writers.some((other) => other.manager !== manager && countOf(other.manager) >= countOf(manager));
}

/** The manifest of the last client-side apply, if this entry is that apply's. */
function lastAppliedBy(object: KubeObject, entry: ManagedFields): unknown {
  if (entry.manager !== CLIENT_SIDE_APPLY || !ownsMetadata(entry, 'annotations', LAST_APPLIED)) return undefined;
  try {
    return parseJson(object.metadata.annotations?.[LAST_APPLIED] ?? '');
  } catch {
    return undefined;
  }
}

/** The members of a field set that a manifest has. Where their shapes differ, all of them. */
function narrowed(fieldSet: Fields, manifest: unknown): Fields {
  if (isLeaf(fieldSet) || typeof manifest !== 'object' || manifest === null) return fieldSet;
  const members = (Object.entries(fieldSet) as [string, Fields][]).flatMap(([member, child]) => {
    if (!Array.isArray(manifest)) {
      const written = valueAt(manifest, [member.slice(2)]);
      return written === undefined ? [] : [[member, narrowed(child, written)]];
    }
    // A manifest may leave a part of an item's key to its default, as it does a port's protocol.
    const key = Object.entries(itemKeyOf(member));
    const items = manifest.filter(
      (it) => isFields(it) && key.every(([field, value]) => (it[field] ?? value) === value),
    );
    return [[member, items.length === 1 ? narrowed(child, items[0]) : child]];
  });
  return { ...Object.fromEntries(members), '.': {} };
}

/** What a writer asked for. Under client-side apply it owns the server's defaults as well, but its manifest tells. */
export const askedFor = (object: KubeObject, entry: ManagedFields): Fields =>
  narrowed(entry.fieldsV1 ?? {}, lastAppliedBy(object, entry));
