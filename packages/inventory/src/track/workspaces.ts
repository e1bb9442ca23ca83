import { sameJson } from '@kascade/api';
import { allWorkspaces, type Client, endpointSliceKind, endpointsOf, mirror, named, runReflector } from '@kascade/kube';
import type { Inventory } from '../join/inventory.ts';
import type { Workspace } from '../join/sight.ts';
import { bindingKind, describeBinding } from '../objects/describe-binding.ts';
import { Tasks } from './tasks.ts';

export interface WorkspaceFeed {
  inventory: Inventory;
  source: Client;
  slice: string;
  signal: AbortSignal;
  onEndpoints(endpoints: string[]): void;
  /** Undefined ends the trouble under that key. */
  onTrouble(key: string, problem: string | undefined): void;
}

/** Follows an APIExportEndpointSlice, and the APIBindings behind each of its endpoints. */
export function feedWorkspaces({
  inventory,
  source,
  slice,
  signal,
  onEndpoints,
  onTrouble,
}: WorkspaceFeed): Promise<void> {
  const workspaces = { listed: false, unlisted: new Set<string>(), byName: new Map<string, Workspace>() };
  inventory.workspaces = workspaces;
  const unheard = new Set<string>();
  const tasks = new Tasks(signal);

  const heard = (endpoint: string) => {
    unheard.delete(endpoint);
    if (workspaces.listed || unheard.size > 0) return;
    workspaces.listed = true;
    inventory.touchAll();
  };

  const followBindings = (endpoint: string, signal: AbortSignal) => {
    const apply = (changes: [string, Workspace | undefined][]) => {
      const changed = new Set<string>();
      for (const [name, workspace] of changes) {
        if (sameJson(workspace, workspaces.byName.get(name))) continue;
        if (workspace) workspaces.byName.set(name, workspace);
        else workspaces.byName.delete(name);
        changed.add(name);
      }
      if (changed.size > 0) inventory.touchAll(({ workspace }) => changed.has(workspace));
    };
    const replace = (all: [string, Workspace][]) => {
      const known = [...workspaces.byName].filter(([, workspace]) => workspace.endpoint === endpoint);
      apply([
        ...new Map<string, Workspace | undefined>([...known.map(([name]) => [name, undefined] as const), ...all]),
      ]);
      workspaces.unlisted.delete(endpoint);
      onTrouble(endpoint, undefined);
      heard(endpoint);
    };
    unheard.add(endpoint);
    workspaces.unlisted.add(endpoint);
    signal.addEventListener('abort', () => replace([]));
    return runReflector({
      client: allWorkspaces(source, endpoint),
      collection: bindingKind,
      signal,
      reduce(object): [string, Workspace][] {
        const binding = describeBinding(object);
        return binding ? [[binding.workspace, { ...binding, endpoint }]] : [];
      },
      onList: (all) => replace(all.flat()),
      onPut: (entries) => apply(entries),
      onRemove: (entries) => apply(entries.map(([name]) => [name, undefined])),
      onTrouble(error) {
        onTrouble(endpoint, `the workspaces behind ${endpoint} are unknown: ${error.message}`);
        heard(endpoint);
      },
    });
  };

  const trouble = (error: Error) => onTrouble('slice', `the endpoint slice ${slice} cannot be read: ${error.message}`);
  return mirror(
    { client: source, collection: endpointSliceKind, fieldSelector: named(slice), signal, onTrouble: trouble },
    ([found]) => {
      const endpoints = endpointsOf(found);
      onTrouble('slice', found ? undefined : `the source has no APIExportEndpointSlice named ${slice}`);
      tasks.keep(new Map(endpoints.map((endpoint) => [endpoint, (signal) => followBindings(endpoint, signal)])));
      onEndpoints(endpoints);
      if (found) heard('');
    },
  );
}
