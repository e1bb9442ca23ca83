import type { Facts } from '@kascade/api';
import { bindingKind, describeBinding, type Sides } from '@kascade/inventory';
import { allWorkspaces, type Client, endpointSliceKind, endpointsOf, hasCode, oneWorkspace } from '@kascade/kube';
import { StepError } from './execution.ts';

/** Finds the client for an object's workspace. Credentials go only to an endpoint that the slice itself has named. */
export function sourceClients({ source, endpointSlice }: Sides): (facts: Facts) => Promise<Client> {
  const known = new Map<string, Client>();
  return async ({ object, endpoint, hidden }) => {
    // A hidden source is neither read nor written.
    if (hidden) return source;
    if (Boolean(endpointSlice) !== Boolean(endpoint)) throw new StepError('FlagsDiffer', { flag: '--endpoint-slice' });
    if (!endpointSlice || !endpoint) return source;
    if (!known.has(endpoint)) {
      for (const url of endpointsOf(await source.get({ ...endpointSliceKind, name: endpointSlice }))) {
        if (!known.has(url)) known.set(url, allWorkspaces(source, url));
      }
    }
    const all = known.get(endpoint);
    if (!all) throw new StepError('EndpointGone');
    return oneWorkspace(all, object.workspace);
  };
}

/** Asks every endpoint that the slice has now. kcp answers 403 for a workspace that is gone, or not bound. */
export async function isBound({ source, endpointSlice = '' }: Sides, workspace: string): Promise<boolean> {
  const slice = await source.get({ ...endpointSliceKind, name: endpointSlice });
  if (!slice) throw new StepError('EndpointGone');
  const isBoundAt = async (endpoint: string) => {
    const bindings = await oneWorkspace(allWorkspaces(source, endpoint), workspace)
      .list(bindingKind)
      .catch((error) => (hasCode(error, 403) ? [] : Promise.reject(error)));
    return bindings.some((binding) => describeBinding(binding, endpoint));
  };
  return (await Promise.all(endpointsOf(slice).map(isBoundAt))).includes(true);
}
