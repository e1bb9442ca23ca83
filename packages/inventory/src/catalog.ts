import {
  AGENT_LABEL,
  type Configuration,
  CopySetSpec,
  CopySetStatus,
  digest,
  formatIssues,
  type KindRef,
  kindKey,
  type Resource,
  SET_FINALIZER,
} from '@kascade/api';
import { isMappedRelation, needsMapping } from '@kascade/api/mapping';
import type { Fields, KubeObject } from '@kascade/kube';
import { compileMapping, type Mapping } from '@kascade/mapping';
import { kindsInSpec, namespaceLabelKeysOf } from '@kascade/rules';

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
  /** By the entries of `spec.resources`. One that copies objects as they are has none. */
  mappings: ReadonlyMap<Resource, Mapping>;
}

/** How one kind is watched. */
export interface KindPlan {
  kind: KindRef;
  /** The field paths that name related objects, on sources and on copies. */
  sourcePaths: string[];
  copyPaths: string[];
  returnable: boolean;
  /** A mapping reads its objects, so both sides keep them whole. */
  keepsWhole: boolean;
}

const cite = (configuration: Configuration): Cited => ({ configuration, hash: digest(configuration) });

/** Compiled mappings, by a digest of what they were compiled from. */
type Compiled = ReadonlyMap<string, Mapping>;

const mappedEntriesOf = ({ resources }: CopySetSpec) =>
  resources.flatMap((resource, index) =>
    needsMapping(resource) ? [{ resource, field: `spec.resources[${index}]`, key: digest([index, resource]) }] : [],
  );

function mappingsOf(spec: CopySetSpec, compiled: Compiled): Map<Resource, Mapping> {
  return new Map(
    mappedEntriesOf(spec).flatMap(({ resource, key }) => {
      const mapping = compiled.get(key);
      return mapping ? [[resource, mapping]] : [];
    }),
  );
}

function entryOf(object: KubeObject, shared: Omit<Configuration, 'set'>, compiled: Compiled): SetEntry {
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
    mappings: mappingsOf(spec, compiled),
  };
}

const age = ({ metadata }: KubeObject) => `${metadata.creationTimestamp ?? '9999'} ${metadata.name}`;

/** A set is for every agent of its namespace, unless its label names one. */
export const isSetFor = (agent: string, { metadata }: KubeObject): boolean =>
  (metadata.labels?.[AGENT_LABEL] ?? agent) === agent;

/** An agent's sets and defaults at one moment. */
export class Catalog {
  /** Oldest first. */
  readonly sets: readonly SetEntry[];
  /** The names of the sets that other agents have in the same namespace. */
  readonly foreign: readonly string[];
  /** The labels of source Namespaces that the sets select on. */
  readonly namespaceLabelKeys: readonly string[];
  /** For objects that have no set. */
  readonly setless: Cited;

  /** Without `compiled`, it tells what the sets say, and cannot map an object: see {@link Catalog.compile}. */
  constructor(
    { agent, agentNamespace }: AgentIdentity,
    sets: KubeObject[],
    defaults: Fields | undefined,
    readonly compiled: Compiled = new Map(),
  ) {
    const shared = { agent, agentNamespace, defaults: (defaults?.data ?? {}) as Record<string, string> };
    this.foreign = sets.filter((set) => !isSetFor(agent, set)).map(({ metadata }) => metadata.name);
    this.sets = sets
      .filter((set) => isSetFor(agent, set))
      .toSorted((a, b) => (age(a) < age(b) ? -1 : 1))
      .map((set) => entryOf(set, shared, compiled));
    this.namespaceLabelKeys = this.sets.flatMap(({ spec }) => namespaceLabelKeysOf(spec));
    this.setless = cite({ ...shared, set: null });
  }

  /** A catalog with its mappings. Those that `earlier` has are not compiled again. */
  static async compile(
    identity: AgentIdentity,
    sets: KubeObject[],
    defaults: Fields | undefined,
    earlier?: Catalog,
  ): Promise<Catalog> {
    const catalog = new Catalog(identity, sets, defaults, earlier?.compiled);
    const entries = catalog.sets.flatMap(({ spec }) => mappedEntriesOf(spec));
    if (entries.every(({ key }) => catalog.compiled.has(key))) return catalog;

    const compiled = new Map<string, Mapping>();
    for (const { resource, field, key } of entries)
      compiled.set(key, catalog.compiled.get(key) ?? (await compileMapping(resource, field)));
    return new Catalog(identity, sets, defaults, compiled);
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
        plans.set(kindKey(kind), { kind, sourcePaths: [], copyPaths: [], returnable: false, keepsWhole: false });
    }
    for (const resource of this.sets.flatMap(({ spec }) => spec.resources)) {
      const read = [
        ...(needsMapping(resource) ? [resource] : []),
        ...(resource.related ?? []).filter(isMappedRelation),
      ];
      for (const plan of read.map((kind) => plans.get(kindKey(kind)))) if (plan) plan.keepsWhole = true;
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
