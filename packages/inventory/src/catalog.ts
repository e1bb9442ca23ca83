import {
  type Configuration,
  CopySetSpec,
  CopySetStatus,
  digest,
  formatIssues,
  type KindRef,
  kindKey,
  SET_FINALIZER,
} from '@kascade/api';
import type { Fields, KubeObject } from '@kascade/kube';
import { kindsInSpec } from '@kascade/rules';

export interface AgentIdentity {
  agent: string;
  agentNamespace: string;
}

/** A configuration with the digest that cites it. */
export interface Cited {
  configuration: Configuration;
  hash: string;
}

export interface SetEntry extends Cited {
  name: string;
  object: KubeObject;
  spec: CopySetSpec;
  status: CopySetStatus;
  deleting: boolean;
  /** It carries Kascade's finalizer. */
  protected: boolean;
  /** Why its spec cannot be read. Such a set counts as suspended. */
  problem?: string;
  /** By key: the kinds that its spec names, then those that its status still remembers. */
  kinds: Map<string, KindRef>;
}

/** How one kind is watched. */
export interface KindPlan {
  kind: KindRef;
  /** The field paths that name related objects, on sources and on copies. */
  sourcePaths: string[];
  copyPaths: string[];
  returnable: boolean;
}

const cite = (configuration: Configuration): Cited => ({ configuration, hash: digest(configuration) });

function entryOf(object: KubeObject, shared: Omit<Configuration, 'set'>): SetEntry {
  const { name, deletionTimestamp, finalizers } = object.metadata;
  const parsed = CopySetSpec.safeParse(object.spec);
  const spec = parsed.data ?? { resources: [], suspend: true };
  const status = CopySetStatus.safeParse(object.status).data ?? {};
  const deleting = deletionTimestamp !== undefined;
  const kinds = new Map<string, KindRef>();
  for (const kind of [...kindsInSpec(spec), ...(status.kinds ?? [])])
    if (!kinds.has(kindKey(kind))) kinds.set(kindKey(kind), kind);
  return {
    ...cite({ ...shared, set: { name, deleting, spec } }),
    name,
    object,
    spec,
    status,
    deleting,
    protected: finalizers?.includes(SET_FINALIZER) === true,
    problem: parsed.error && formatIssues(parsed.error),
    kinds,
  };
}

const age = ({ metadata }: KubeObject) => `${metadata.creationTimestamp ?? '9999'} ${metadata.name}`;

/** An agent's sets and defaults at one moment. */
export class Catalog {
  /** Oldest first. */
  readonly sets: readonly SetEntry[];
  /** For objects that have no set. */
  readonly setless: Cited;

  constructor({ agent, agentNamespace }: AgentIdentity, sets: KubeObject[], defaults: Fields | undefined) {
    const shared = { agent, agentNamespace, defaults: (defaults?.data ?? {}) as Record<string, string> };
    this.sets = sets.toSorted((a, b) => (age(a) < age(b) ? -1 : 1)).map((set) => entryOf(set, shared));
    this.setless = cite({ ...shared, set: null });
  }

  get(name: string | undefined): SetEntry | undefined {
    return this.sets.find((set) => set.name === name);
  }

  /** By key. A kind is watched in one version: that of the oldest set that names it. */
  plans(): Map<string, KindPlan> {
    const plans = new Map<string, KindPlan>();
    const named = this.sets.flatMap(({ spec }) => kindsInSpec(spec));
    for (const kind of [...named, ...this.sets.flatMap(({ kinds }) => [...kinds.values()])]) {
      if (!plans.has(kindKey(kind)))
        plans.set(kindKey(kind), { kind, sourcePaths: [], copyPaths: [], returnable: false });
    }
    for (const resource of this.sets.flatMap(({ spec }) => spec.resources)) {
      for (const relation of resource.related ?? []) {
        const paths = plans.get(kindKey(resource))?.[relation.origin === 'source' ? 'sourcePaths' : 'copyPaths'];
        if (relation.reference && !paths?.includes(relation.reference)) paths?.push(relation.reference);
        const related = plans.get(kindKey(relation));
        if (related && relation.origin === 'service') related.returnable = true;
      }
    }
    return plans;
  }
}
