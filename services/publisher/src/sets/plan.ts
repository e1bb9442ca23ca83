import {
  AGENT_LABEL,
  type CopySetSpec,
  copySetKind,
  digest,
  groupOf,
  type KindRef,
  kindKey,
  publisherKeys,
  sameJson,
} from '@kascade/api';
import { isFields, type KubeObject, type Manifest } from '@kascade/kube';
import { setNameOf, startingPolicy } from '@kascade/published';
import type { GroupKind } from '../schema/service-kinds.ts';
import { type Entry, policyOf, withPolicyOf } from './entry-policy.ts';

/**
 * What a PublishedResource asks of its set. To stop is to drop the kind, which retains every copy and releases every
 * source under any policy. Suspending the set would leave finalizers on, and deleting it would lose the operator's
 * policy, and delete copies under `onSetDelete: delete`.
 */
export type Wish =
  | { to: 'sync'; spec: CopySetSpec }
  | { to: 'stop'; because: string }
  /** It is broken. The set goes on with its last good entry, unless the kind of its copies is `gone`. */
  | { to: 'stay'; gone?: GroupKind };

export interface SetRequest {
  publishedResource: string;
  wish: Wish;
  error?: string;
}

interface Identity {
  agent: string;
  agentNamespace: string;
}

const MAX_ERROR = 1024;

type StoredEntry = Entry & KindRef & { copyAs?: KindRef };

const entriesOf = (set: KubeObject) => (set.spec as { resources?: StoredEntry[] }).resources ?? [];
const agentOf = (set: KubeObject) => set.metadata.labels?.[AGENT_LABEL];
const publishedResourceOf = (set: KubeObject) => set.metadata.annotations?.[publisherKeys.publishedResource];

/** A set without the agent's label is one that an operator has just handed over. */
export const setsOf = (name: string, sets: KubeObject[], agent: string): KubeObject[] =>
  sets.filter((set) => publishedResourceOf(set) === name && (agentOf(set) ?? agent) === agent);

/** The PublishedResources that the agent has kept sets for. */
export const publishedResourcesOf = (sets: KubeObject[], agent: string): Set<string> =>
  new Set(sets.filter((set) => agentOf(set) === agent).flatMap((set) => publishedResourceOf(set) ?? []));

function freeName(publishedResource: string, sets: KubeObject[], agent: string): string {
  const name = setNameOf(publishedResource);
  const taken = sets.find(({ metadata }) => metadata.name === name);
  if (!taken) return name;
  if ((agentOf(taken) ?? agent) !== agent) return setNameOf(`${publishedResource}-${digest(agent, 3)}`);
  throw new Error(
    `the CopySet ${name} exists, and was not made for this PublishedResource. ` +
      `To hand it over, annotate it with ${publisherKeys.publishedResource}=${publishedResource}`,
  );
}

/** One that cannot sync gets a set too: that shows its error, and takes policy before the first copy is made. */
export function newSet({ publishedResource, wish, error }: SetRequest, sets: KubeObject[], by: Identity): Manifest {
  return {
    ...copySetKind,
    metadata: {
      name: freeName(publishedResource, sets, by.agent),
      namespace: by.agentNamespace,
      labels: { [AGENT_LABEL]: by.agent },
      annotations: {
        [publisherKeys.publishedResource]: publishedResource,
        ...(error && { [publisherKeys.error]: error.slice(0, MAX_ERROR) }),
      },
    },
    spec: wish.to === 'sync' ? wish.spec : { ...startingPolicy, resources: [] },
  };
}

/** Why the set is to drop its kind now, if it is. A set whose copies' kind is gone would release no source. */
export function reasonToStop(set: KubeObject, wish: Wish): string | undefined {
  const [entry] = entriesOf(set);
  if (!entry) return undefined;
  if (wish.to === 'stop') return wish.because;
  if (wish.to === 'sync') {
    const [was, wanted] = [kindKey(entry), wish.spec.resources.map(kindKey)];
    return wanted.includes(was) ? undefined : `its PublishedResource now publishes ${wanted.join()} in place of ${was}`;
  }
  const { apiVersion, kind } = entry.copyAs ?? entry;
  const isGone = sameJson(wish.gone, { group: groupOf(apiVersion), kind });
  return isGone ? `the service cluster no longer has the kind ${kind}` : undefined;
}

function parkedIn({ metadata }: KubeObject): Entry | undefined {
  const text = metadata.annotations?.[publisherKeys.parkedPolicy];
  if (text === undefined) return undefined;
  try {
    const parked: unknown = JSON.parse(text);
    if (isFields(parked)) return parked;
  } catch {
    // Reported below.
  }
  throw new Error(`${publisherKeys.parkedPolicy} on the CopySet ${metadata.name} is no JSON object: mend or remove it`);
}

/** While a set has no entry, an annotation keeps the entry's policy. */
function contentOf(set: KubeObject, wish: Wish): { resources: Entry[]; parked?: string } {
  const entries = entriesOf(set);
  if (wish.to === 'sync') {
    const earlierOf = ({ kind }: Entry) => entries.find((it) => it.kind === kind) ?? entries[0] ?? parkedIn(set);
    return { resources: wish.spec.resources.map((entry) => withPolicyOf(earlierOf(entry), entry)) };
  }
  if (entries[0] && reasonToStop(set, wish)) return { resources: [], parked: JSON.stringify(policyOf(entries[0])) };
  return { resources: entries, parked: set.metadata.annotations?.[publisherKeys.parkedPolicy] };
}

/** A merge patch that holds only while the set is unchanged. Undefined if the set is as it should be. */
export function setPatch(set: KubeObject, { wish, error }: SetRequest, agent: string): object | undefined {
  const { resourceVersion, deletionTimestamp, annotations: present = {} } = set.metadata;
  // It drains as its `onSetDelete` says. To drop its kind now would overrule that.
  if (deletionTimestamp) return undefined;
  const { resources, parked } = contentOf(set, wish);
  const annotations = {
    [publisherKeys.parkedPolicy]: parked ?? null,
    [publisherKeys.error]: error?.slice(0, MAX_ERROR) ?? null,
  };
  const isAnnotated = Object.entries(annotations).every(([key, value]) => value === (present[key] ?? null));
  if (isAnnotated && agentOf(set) === agent && sameJson(resources, entriesOf(set))) return undefined;
  return { metadata: { resourceVersion, labels: { [AGENT_LABEL]: agent }, annotations }, spec: { resources } };
}
