import { groupOf } from '@kascade/api';
import type { Binding } from '../objects/describe-binding.ts';
import type { Shelf } from './shelf.ts';

/** A bound kcp workspace. */
export interface Workspace extends Binding {
  endpoint: string;
}

/**
 * By cluster name. Undefined outside kcp; `listed` is false until every endpoint has answered or failed once.
 * `unlisted` are the endpoints that have yet to tell their workspaces.
 */
export type Workspaces = { listed: boolean; unlisted: Set<string>; byName: Map<string, Workspace> } | undefined;

/**
 * How much of a kind the agent sees in a workspace. Only with `whole` does a source's absence mean that it is gone.
 * With `unknown`, not even what was seen can be trusted.
 */
export type Sight = 'whole' | 'partial' | 'none' | 'unknown';

export function sightOf(shelf: Shelf, workspaces: Workspaces, name: string): Sight {
  if (workspaces && !workspaces.listed) return 'unknown';
  const workspace = workspaces?.byName.get(name);
  // Outside kcp, a copy that is linked to a workspace was made for another source.
  if (workspaces ? !workspace : name !== '') return 'none';

  const state = shelf.sourceFeeds.get(workspace?.endpoint ?? '')?.state;
  if (state !== 'listed') return state === 'missing' ? 'none' : 'unknown';
  if (!workspace) return 'whole';
  const resource = `${shelf.plural}.${groupOf(shelf.kind.apiVersion)}`;
  if (workspace.whole.includes(resource)) return 'whole';
  return workspace.partial.includes(resource) ? 'partial' : 'none';
}
