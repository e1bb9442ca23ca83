import { allWorkspaces, type Client, endpointSliceKind, endpointsOf, mirror, named, runReflector } from '@kascade/kube';
import type { Inventory } from '../inventory.ts';
import { bindingKind, describeBinding } from '../objects/describe-binding.ts';
import type { Workspace } from '../store/state.ts';
import { Tasks } from './tasks.ts';

export interface WorkspaceReflection {
  inventory: Inventory;
  source: Client;
  slice: string;
  signal: AbortSignal;
  onEndpoints(endpoints: string[]): void;
  /** Undefined ends the trouble under that key. */
  onTrouble(key: string, problem: string | undefined): void;
}

/** Reflects an APIExportEndpointSlice, and the APIBindings behind each of its endpoints. */
export function reflectWorkspaces(reflection: WorkspaceReflection): Promise<void> {
  const { inventory, source, slice, signal, onEndpoints, onTrouble } = reflection;
  const unheard = new Set<string>();
  const unlisted = new Set<string>();
  const tasks = new Tasks(signal);
  let allHeard = false;

  const heard = (endpoint: string) => {
    unheard.delete(endpoint);
    allHeard ||= unheard.size === 0;
    inventory.setWorkspaceListing(allHeard, unlisted);
  };

  const reflectBindings = (endpoint: string, signal: AbortSignal) => {
    const known = new Set<string>();
    const change = (gone: string[], present: Workspace[]) => {
      const changes = new Map<string, Workspace | undefined>(gone.map((name) => [name, undefined]));
      for (const it of present) changes.set(it.workspace, it);
      for (const [name, workspace] of changes) known[workspace ? 'add' : 'delete'](name);
      inventory.putWorkspaces(endpoint, changes);
    };
    const replace = (all: Workspace[]) => {
      change([...known], all);
      unlisted.delete(endpoint);
      onTrouble(endpoint, undefined);
      heard(endpoint);
    };
    unheard.add(endpoint);
    unlisted.add(endpoint);
    signal.addEventListener('abort', () => replace([]));
    return runReflector({
      client: allWorkspaces(source, endpoint),
      collection: bindingKind,
      signal,
      reduce(object): Workspace[] {
        const binding = describeBinding(object, endpoint);
        return binding ? [{ ...binding, endpoint }] : [];
      },
      onList: (all) => replace(all.flat()),
      onPut: (bound) => change([], bound),
      onRemove(object) {
        const binding = describeBinding(object, endpoint);
        if (binding) change([binding.workspace], []);
      },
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
      tasks.keep(new Map(endpoints.map((endpoint) => [endpoint, (signal) => reflectBindings(endpoint, signal)])));
      onEndpoints(endpoints);
      if (found) heard('');
    },
  );
}
