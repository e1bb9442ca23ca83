import type { Client } from './client.ts';
import type { ResourceType } from './discovery.ts';

interface GroupList {
  groups?: { versions: { groupVersion: string }[]; preferredVersion?: { groupVersion: string } }[];
}

export interface ServedTypes {
  /** Each kind once for each of its versions: the core group first, and in a group the preferred version. */
  types: ResourceType[];
  /** One line for each group version that did not answer, as an aggregated API may not. */
  problems: string[];
}

/** Every kind that a server serves. */
export async function servedTypes(client: Client): Promise<ServedTypes> {
  const { groups = [] } = ((await client.request('GET', '/apis')) ?? {}) as GroupList;
  const versions = groups.flatMap(({ preferredVersion, versions }) =>
    [...(preferredVersion ? [preferredVersion] : []), ...versions].map(({ groupVersion }) => groupVersion),
  );
  const answers = await Promise.allSettled([...new Set(['v1', ...versions])].map((it) => client.discover(it)));
  return {
    types: answers.flatMap((answer) => (answer.status === 'fulfilled' ? answer.value : [])),
    problems: answers.flatMap((answer) => (answer.status === 'rejected' ? (answer.reason as Error).message : [])),
  };
}
