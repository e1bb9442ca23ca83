import type { Client } from './client.ts';
import type { ResourceType } from './discovery.ts';
import { hasCode } from './errors.ts';

interface ApiGroup {
  preferredVersion?: { groupVersion: string };
  versions?: { groupVersion: string }[];
}

const apiVersionsIn = ({ preferredVersion, versions = [] }: ApiGroup): string[] => [
  ...new Set([...(preferredVersion ? [preferredVersion] : []), ...versions].map(({ groupVersion }) => groupVersion)),
];

/** The apiVersions of one group, the preferred one first; none if the server lacks the group. */
export async function servedVersionsOf(client: Client, group: string): Promise<string[]> {
  if (!group) return ['v1'];
  const found = await client.request('GET', `/apis/${encodeURIComponent(group)}`).catch((error) => {
    if (!hasCode(error, 404)) throw error;
  });
  return apiVersionsIn(found ?? {});
}

export interface ServedTypes {
  /** Each kind once for each of its versions: the core group first, and in a group the preferred version. */
  types: ResourceType[];
  /** One line for each group version that did not answer, as an aggregated API may not. */
  problems: string[];
}

/** Every kind that a server serves. */
export async function servedTypes(client: Client): Promise<ServedTypes> {
  const { groups = [] } = ((await client.request('GET', '/apis')) ?? {}) as { groups?: ApiGroup[] };
  const answers = await Promise.allSettled(['v1', ...groups.flatMap(apiVersionsIn)].map((it) => client.discover(it)));
  return {
    types: answers.flatMap((answer) => (answer.status === 'fulfilled' ? answer.value : [])),
    problems: answers.flatMap((answer) => (answer.status === 'rejected' ? (answer.reason as Error).message : [])),
  };
}
