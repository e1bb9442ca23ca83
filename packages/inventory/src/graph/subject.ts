import { type Configuration, groupOf, type ObjectRef, type Visibility } from '@kascade/api';
import { owningSet, type Subject } from '@kascade/rules';
import { type Pair, type State, type Store, type WatchState, workspaceOf } from '../store/state.ts';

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

/** Both sides of a kind are known well enough to act on, in this workspace. */
export function isKnown(state: State, store: Store, workspace: string): boolean {
  const service = store.serviceWatch.state;
  return (service === 'listed' || service === 'missing') && visibilityOf(state, store, workspace) !== undefined;
}

/** For an object of a claimed kind, when its workspace's APIBinding was deleted. */
export function unbindingSince(state: State, store: Store, object: ObjectRef): string | undefined {
  const workspace = workspaceOf(state, object.workspace);
  return workspace?.deletedAt && !workspace.exported.includes(resourceOf(store)) ? workspace.deletedAt : undefined;
}

/** A pair's own facts, without its neighbours. */
export function subjectOf(state: State, store: Store, { object, source, copy, occupant }: Pair): Subject {
  // A copy that was marked as a stray when its source's CRD went is known to have no source.
  const wentWithDefinition = !state.workspaces && copy?.marks.state === 'stray';
  const hidden = !source && !wentWithDefinition && visibilityOf(state, store, object.workspace) !== 'whole';
  const workspacePath = workspaceOf(state, object.workspace)?.path;
  return { object, workspacePath, source, copy, occupant, hidden: hidden || undefined };
}

/** That of the set which has an object for its own sake, or by its link. */
export const configurationOf = ({ catalog }: State, subject: Subject): Configuration =>
  (owningSet(catalog.sets, subject) ?? catalog.setless).configuration;
