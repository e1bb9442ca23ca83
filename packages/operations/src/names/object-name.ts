import { groupOf, kindKey, type ObjectRef } from '@kascade/api';
import { bindingKind, describeBinding } from '@kascade/inventory';
import {
  allWorkspaces,
  type Client,
  endpointSliceKind,
  endpointsOf,
  type ResourceType,
  type ServedTypes,
  servedTypes,
} from '@kascade/kube';
import { z } from 'zod';

/** An object as a person names it: `KIND/NAME`, and where it is on the source. */
export const ObjectName = z.object({
  kindAndName: z.string(),
  namespace: z.string(),
  workspace: z.string().optional(),
});
export type ObjectName = z.infer<typeof ObjectName>;

/** Where names are looked up. A Connection has all three. */
interface Servers {
  source: Client;
  /** Asked for a kind that the source no longer serves. */
  service?: Client;
  endpointSlice?: string;
}

export function splitName(text: string): { kind: string; name: string } {
  const [kind, name, ...rest] = text.split('/');
  if (!kind || !name || rest.length > 0) {
    throw new Error(`"${text}" names no object: write KIND/NAME, such as job/backup, and give the namespace with -n`);
  }
  return { kind, name };
}

/** The kind that `job`, `jobs`, `deploy`, `Job.batch` or `jobs.v1.batch` stands for. Letter case does not matter. */
export function matchKind(spelling: string, types: ResourceType[]): ResourceType | undefined {
  const [alias = '', ...rest] = spelling.toLowerCase().split('.');
  const qualifier = rest.join('.');
  const matches = types.filter(({ aliases, apiVersion }) => {
    const [group, version] = [groupOf(apiVersion), apiVersion.split('/').at(-1)];
    return aliases.includes(alias) && ['', group, `${version}.${group}`].includes(qualifier);
  });
  const kinds = [...new Set(matches.map(kindKey))];
  // The core group has no name to tell it by, so it wins.
  if (kinds.length > 1 && groupOf(matches[0]?.apiVersion ?? '')) {
    throw new Error(`"${spelling}" stands for several kinds: write one of ${kinds.join(', ')}`);
  }
  return matches[0];
}

/** The source as lists see it: itself, or on kcp all workspaces behind each endpoint. */
async function sourceViews({ source, endpointSlice }: Servers): Promise<Client[]> {
  if (!endpointSlice) return [source];
  const slice = await source.get({ ...endpointSliceKind, name: endpointSlice });
  if (!slice) throw new Error(`the source has no APIExportEndpointSlice named ${endpointSlice}`);
  return endpointsOf(slice).map((endpoint) => allWorkspaces(source, endpoint));
}

async function findKind(spelling: string, clients: Client[]): Promise<ResourceType> {
  const problems: ServedTypes['problems'] = [];
  for (const client of clients) {
    const served = await servedTypes(client);
    const type = matchKind(spelling, served.types);
    if (type) return type;
    problems.push(...served.problems);
  }
  const caveat = problems.length > 0 ? `, or its group did not answer (${problems[0]})` : '';
  throw new Error(`no kind is spelled "${spelling}"${caveat}: kubectl api-resources lists the kinds`);
}

/** A cluster name stands as it is, since its workspace may be gone. A path is looked up among the APIBindings. */
async function clusterNameOf(workspace: string, views: Client[]): Promise<string> {
  if (!workspace.includes(':')) return workspace;
  const boundAt = async (view: Client) =>
    (await view.list(bindingKind)).map((it) => describeBinding(it, view.url.replace(/\/clusters\/\*$/, '')));
  const name = (await Promise.all(views.map(boundAt))).flat().find((it) => it?.path === workspace)?.workspace;
  if (!name) throw new Error(`no workspace ${workspace} binds the APIExport: if it is gone, give its cluster name`);
  return name;
}

/** What a name stands for on the source. The object need not exist. */
export async function resolveObject(given: ObjectName, servers: Servers): Promise<ObjectRef> {
  const { kind, name } = splitName(given.kindAndName);
  if (servers.endpointSlice && !given.workspace) throw new Error('the source is kcp: pass --workspace');
  if (given.workspace && !servers.endpointSlice) throw new Error('--workspace is for kcp: pass --endpoint-slice too');
  const views = await sourceViews(servers);
  const type = await findKind(kind, [...views, ...(servers.service ? [servers.service] : [])]);
  return {
    apiVersion: type.apiVersion,
    kind: type.kind,
    workspace: given.workspace ? await clusterNameOf(given.workspace, views) : '',
    namespace: type.namespaced ? given.namespace : '',
    name,
  };
}
