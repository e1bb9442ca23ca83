import {
  AGENT_LABEL,
  type Configuration,
  type CopyKind,
  CopySetSpec,
  CopySetStatus,
  digest,
  formatIssues,
  type KindRef,
  kindKey,
  type Resource,
  SET_FINALIZER,
  sameJson,
} from '@kascade/api';
import { isMappedRelation, needsMapping } from '@kascade/api/mapping';
import type { Fields, KubeObject } from '@kascade/kube';
import { compileMapping, formatProblem, type Mapping } from '@kascade/mapping';
import { copyKindsInSpec, kindsInSpec, namespaceKind, namespaceLabelKeysOf, sourceKindOf } from '@kascade/rules';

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
  /** Each of those with every kind that its counterparts have, or may still have, on the service cluster. */
  copyKinds: CopyKind[];
  /** By key: the kinds that its status has on record, with all that its spec copies them as. */
  recordedKinds: ReadonlySet<string>;
  /** By the entries of `spec.resources`. One that copies objects as they are has none. */
  mappings: ReadonlyMap<Resource, Mapping>;
}

/** A kind to watch on the service cluster. */
export interface ServiceKind {
  kind: KindRef;
  /** Some spec names it. Otherwise it is only remembered. */
  named: boolean;
}

/** How one kind is watched. */
export interface KindPlan {
  kind: KindRef;
  /** The kinds that its objects' counterparts have on the service cluster. */
  serviceKinds: ServiceKind[];
  /** The field paths that name related objects, on sources and on copies. */
  sourcePaths: string[];
  copyPaths: string[];
  returnable: boolean;
  /** A rewrite reads its objects on the service cluster, to give them their names on the source side. */
  rewritesOriginals: boolean;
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

export const copyKindKey = (pair: CopyKind): string => `${kindKey(pair)} ${kindKey(pair.copyAs)}`;

/** The copy has the very kind and version of its source. */
export const isPlain = ({ copyAs, ...kind }: CopyKind): boolean => sameJson(copyAs, kind);

/** A kind that the status lists under `kinds` alone has only ever been copied as itself. */
export function recordedCopyKinds({ kinds = [], copyKinds = [] }: CopySetStatus): CopyKind[] {
  const plain = kinds.filter((kind) => !copyKinds.some((it) => kindKey(it) === kindKey(kind)));
  return [...copyKinds, ...plain.map((kind) => ({ ...kind, copyAs: kind }))];
}

function copyKindsOf(spec: CopySetSpec, status: CopySetStatus): CopyKind[] {
  const found = new Map<string, CopyKind>();
  for (const pair of [...copyKindsInSpec(spec), ...recordedCopyKinds(status)])
    if (!found.has(copyKindKey(pair))) found.set(copyKindKey(pair), pair);
  return [...found.values()];
}

function recordedKindsOf(spec: CopySetSpec, status: CopySetStatus): Set<string> {
  const recorded = new Set(recordedCopyKinds(status).map(copyKindKey));
  const unrecorded = copyKindsInSpec(spec).flatMap((pair) => (recorded.has(copyKindKey(pair)) ? [] : kindKey(pair)));
  return new Set(status.kinds?.map(kindKey).filter((key) => !unrecorded.includes(key)));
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
    copyKinds: copyKindsOf(spec, status),
    recordedKinds: recordedKindsOf(spec, status),
    mappings: mappingsOf(spec, compiled),
  };
}

/** The expressions of a set that do not compile, each with its field and position. */
export const brokenExpressionsOf = ({ mappings }: SetEntry): string[] =>
  [...mappings.values()].flatMap(({ problems }) => problems.map(formatProblem));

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

  /** Each is watched in one version, and an entry without `copyAs` has the first say in which. */
  serviceKindsOf(kind: KindRef): ServiceKind[] {
    const isOfKind = (pair: CopyKind) => kindKey(pair) === kindKey(kind);
    const named = this.sets.flatMap(({ spec }) => copyKindsInSpec(spec)).filter(isOfKind);
    const remembered = this.sets.flatMap(({ copyKinds }) => copyKinds).filter(isOfKind);
    const found = new Map<string, ServiceKind>();
    for (const pair of [...named.filter(isPlain), ...named, ...remembered]) {
      const key = kindKey(pair.copyAs);
      if (!found.has(key)) found.set(key, { kind: isPlain(pair) ? kind : pair.copyAs, named: named.includes(pair) });
    }
    return [...found.values()];
  }

  /** By key. A kind is watched in one version: that of the oldest set that names it. */
  plans(): Map<string, KindPlan> {
    const plans = new Map<string, KindPlan>();
    const named = this.sets.flatMap(({ spec }) => kindsInSpec(spec));
    for (const kind of [...named, ...this.sets.flatMap(({ kinds }) => [...kinds.values()])]) {
      if (!plans.has(kindKey(kind)))
        plans.set(kindKey(kind), {
          kind,
          serviceKinds: this.serviceKindsOf(kind),
          sourcePaths: [],
          copyPaths: [],
          returnable: false,
          rewritesOriginals: false,
          keepsWhole: false,
        });
    }
    for (const resource of this.sets.flatMap(({ spec }) => spec.resources)) {
      const read = [
        ...(needsMapping(resource) ? [resource] : []),
        ...(resource.related ?? []).filter(isMappedRelation),
      ];
      for (const plan of read.map((kind) => plans.get(kindKey(sourceKindOf(kind))))) if (plan) plan.keepsWhole = true;
      for (const relation of resource.related ?? []) {
        const paths = plans.get(kindKey(resource))?.[relation.origin === 'source' ? 'sourcePaths' : 'copyPaths'];
        if (relation.reference && !paths?.includes(relation.reference)) paths?.push(relation.reference);
        const related = plans.get(kindKey(sourceKindOf(relation)));
        // Only what is returnable is described with its labels, which a selector of namespaces needs too.
        const namespaces = relation.namespace?.selector && plans.get(namespaceKind.kind);
        if (relation.origin === 'service') for (const plan of [related, namespaces]) if (plan) plan.returnable = true;
        if (relation.origin === 'service' && relation.rewrite && related) related.rewritesOriginals = true;
      }
    }
    return plans;
  }
}
