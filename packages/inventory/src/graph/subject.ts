import {
  type Configuration,
  type Facts,
  groupOf,
  kindKey,
  type ObjectRef,
  type Source,
  type Visibility,
} from '@kascade/api';
import { matchingResource, namespaceKind, owningSet, pickLabels, type Subject } from '@kascade/rules';
import { type Pair, type State, type Store, spaceOf, type WatchState, workspaceOf } from '../store/state.ts';

/** A kind as bindings and CRDs name it: `plural.group`. */
export const resourceOf = ({ plural, kind }: Store): string => `${plural}.${groupOf(kind.apiVersion)}`;

export const sourceWatchOf = (state: State, store: Store, workspace: string): WatchState | undefined =>
  store.sourceWatches.get(workspaceOf(state, workspace)?.endpoint ?? '');

/** Undefined while it is unknown: then not even what was seen can be trusted. */
export function visibilityOf(state: State, store: Store, name: string): Visibility | undefined {
  const { workspaces } = state;
  const workspace = workspaceOf(state, name);
  if (workspaces && !workspaces.heard) return undefined;
  if (workspaces && !workspace) return workspaces.unlisted.size > 0 ? undefined : 'unbound';
  // Outside kcp, a copy that is linked to a workspace was made for another source.
  if (!workspaces && name !== '') return 'unserved';

  const watch = sourceWatchOf(state, store, name)?.state;
  if (watch === 'missing') return workspace ? 'unclaimed' : 'unserved';
  if (watch !== 'listed') return undefined;
  if (!workspace || workspace.whole.includes(resourceOf(store))) return 'whole';
  return workspace.partial.includes(resourceOf(store)) ? 'partial' : 'unclaimed';
}

/** The source's Namespaces, if some set selects on their labels. */
const selectedNamespaces = ({ catalog, stores }: State): Store | undefined =>
  catalog.namespaceLabelKeys.length > 0 ? stores.get(namespaceKind.kind) : undefined;

export function namespaceLabelsOf(
  state: State,
  { workspace, namespace }: Pick<ObjectRef, 'workspace' | 'namespace'>,
): Facts['namespaceLabels'] {
  const source = selectedNamespaces(state)?.pairs.get(spaceOf({ workspace, namespace: '' }), namespace)?.source;
  return source && pickLabels(source.policy.labels, state.catalog.namespaceLabelKeys);
}

/** Both sides of a kind are known well enough to act on, in this workspace. */
export function isKnown(state: State, store: Store, workspace: string): boolean {
  const service = store.serviceWatch.state;
  const namespaces = selectedNamespaces(state);
  if (namespaces && sourceWatchOf(state, namespaces, workspace)?.state === 'pending') return false;
  return (service === 'listed' || service === 'missing') && visibilityOf(state, store, workspace) !== undefined;
}

/** For an object of a claimed kind, when its workspace's APIBinding was deleted. */
export function unbindingSince(state: State, store: Store, object: ObjectRef): string | undefined {
  const workspace = workspaceOf(state, object.workspace);
  return workspace?.deletedAt && !workspace.exported.includes(resourceOf(store)) ? workspace.deletedAt : undefined;
}

/** Whether the agent copies a source's controlling owner. Undefined if it does not, or there is none. */
function controllerOf(state: State, object: ObjectRef, source: Source | undefined): Facts['controller'] {
  const reference = source?.controlledBy;
  const store = reference && state.stores.get(kindKey(reference));
  if (!store) return undefined;
  // An owner is in its dependent's namespace, or in none.
  const owner = [object.namespace, '']
    .map((namespace) => store.pairs.get(spaceOf({ ...object, namespace }), reference.name))
    .find((pair) => pair?.source?.uid === reference.uid);
  if (!owner) {
    const visibility = visibilityOf(state, store, object.workspace);
    return visibility === undefined || visibility === 'whole' ? 'unseen' : undefined;
  }

  // An owner that is left to its own owner is made on the service cluster all the same, so a match is enough.
  const subject = {
    ...owner,
    workspacePath: workspaceOf(state, object.workspace)?.path,
    namespaceLabels: namespaceLabelsOf(state, owner.object),
  };
  return owner.copy || state.catalog.sets.some(({ spec }) => matchingResource(spec, subject)) ? 'copied' : undefined;
}

/** A pair's own facts, without its neighbours but for its source's controlling owner. */
export function subjectOf(state: State, store: Store, { object, source, copy, occupant, history }: Pair): Subject {
  // A copy that was marked as a stray when its source's CRD went is known to have no source.
  const wentWithDefinition = !state.workspaces && copy?.marks.state === 'stray';
  const hidden = !source && !wentWithDefinition && visibilityOf(state, store, object.workspace) !== 'whole';
  // Rules that go by the path still hold for a scheduled copy whose workspace has gone.
  const workspacePath = workspaceOf(state, object.workspace)?.path ?? copy?.marks.schedule?.workspacePath;
  return {
    object,
    workspacePath,
    namespaceLabels: namespaceLabelsOf(state, object),
    source,
    copy,
    formerUses: history.formerUses,
    occupant,
    hidden: hidden || undefined,
    controller: controllerOf(state, object, source),
  };
}

/** That of the set which has an object for its own sake, or by its link. */
export const configurationOf = ({ catalog }: State, subject: Subject): Configuration =>
  (owningSet(catalog.sets, subject) ?? catalog.setless).configuration;
