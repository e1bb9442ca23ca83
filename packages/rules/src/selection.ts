import {
  type CopyKind,
  type CopySetSpec,
  type Facts,
  type KindRef,
  kindKey,
  type LabelSelector,
  type PolicyInput,
  type Relation,
  type Resource,
  type RuleSelector,
  type Source,
} from '@kascade/api';
import { belongingOf } from './belonging.ts';
import { namespaceKind, namespaceLabelKeysOf, namespaceLabelsFor } from './namespace-selector.ts';

/** An object, with its workspace's path on kcp. */
export type Located = Pick<Facts, 'object' | 'workspacePath'>;

type Labels = Readonly<Record<string, string>> | undefined;

const labelOf = (labels: Labels, key: string) => (labels && Object.hasOwn(labels, key) ? labels[key] : undefined);

export function matchesLabels({ matchLabels = {}, matchExpressions = [] }: LabelSelector, labels: Labels): boolean {
  return (
    Object.entries(matchLabels).every(([key, value]) => labelOf(labels, key) === value) &&
    matchExpressions.every(({ key, operator, values }) => {
      const value = labelOf(labels, key);
      const found = value !== undefined && (!operator.endsWith('In') || values?.includes(value) === true);
      return found === (operator === 'In' || operator === 'Exists');
    })
  );
}

/** By cluster name or by path. A last `*` matches every path below. */
export const matchesWorkspace = (patterns: string[], { object: { workspace }, workspacePath }: Located): boolean =>
  patterns.some((pattern) =>
    pattern.endsWith('*')
      ? workspacePath?.startsWith(pattern.slice(0, -1))
      : pattern === workspace || pattern === workspacePath,
  );

/** The fields of a rule's selector that stand for a label. */
export const oamLabels = {
  componentNames: 'app.oam.dev/component',
  componentTypes: 'workload.oam.dev/type',
  oamTypes: 'app.oam.dev/resourceType',
  traitTypes: 'trait.oam.dev/type',
} as const;

/** The selector of a rule or a request: all given fields must match. */
export function matchesRule(selector: RuleSelector, located: Located, labels: Labels): boolean {
  const { object } = located;
  const among = (list: string[] | undefined, value: string | undefined) =>
    !list || (value !== undefined && list.includes(value));
  return (
    among(selector.componentNames, labelOf(labels, oamLabels.componentNames)) &&
    among(selector.componentTypes, labelOf(labels, oamLabels.componentTypes)) &&
    among(selector.oamTypes, labelOf(labels, oamLabels.oamTypes)) &&
    among(selector.traitTypes, labelOf(labels, oamLabels.traitTypes)) &&
    among(
      selector.resourceTypes?.map((kind) => kind.toLowerCase()),
      object.kind.toLowerCase(),
    ) &&
    among(selector.resourceNames, object.name) &&
    among(selector.namespaces, object.namespace) &&
    (!selector.workspaces || matchesWorkspace(selector.workspaces, located)) &&
    matchesLabels({ matchLabels: selector.matchLabels }, labels)
  );
}

/** What policy reads of a source. Once the source has vanished, its copy's record stands in. */
export const policyOf = ({ source, copy }: Pick<Facts, 'source' | 'copy'>): PolicyInput | undefined =>
  source?.policy ?? copy?.marks.policy;

export const matchesFacts = (selector: RuleSelector, facts: Facts): boolean =>
  matchesRule(selector, facts, policyOf(facts)?.labels);

export const resourcesOfKind = (spec: CopySetSpec, kind: KindRef): Resource[] =>
  spec.resources.filter((resource) => resource.kind === kind.kind && kindKey(resource) === kindKey(kind));

type Matchable = Located & Pick<Facts, 'copy' | 'namespaceLabels'> & { source?: Pick<Source, 'policy'> };
type Selectable = Matchable & Pick<Facts, 'source' | 'controller'>;

const isPathUnknown = ({ object, workspacePath }: Located): boolean =>
  object.workspace !== '' && workspacePath === undefined;

/** Guarantee 3. Labels that are not known take no copy away, and give none. */
function matchesNamespace(selector: LabelSelector, subject: Matchable): boolean {
  const labels = namespaceLabelsFor(selector, subject);
  return labels ? matchesLabels(selector, labels) : subject.copy !== undefined && !subject.copy.marks.state;
}

/** `namespaces` and `namespaceSelector` do not apply to a cluster-scoped source. */
function includes({ namespaces, namespaceSelector, workspaces, selector }: Resource, subject: Matchable): boolean {
  const { object, source, copy } = subject;
  // Guarantee 3. A path that is not known deselects nothing.
  const keepsItsCopy = copy !== undefined && isPathUnknown(subject);
  return (
    source !== undefined &&
    (!namespaces || !object.namespace || namespaces.includes(object.namespace)) &&
    (!namespaceSelector || !object.namespace || matchesNamespace(namespaceSelector, subject)) &&
    (!workspaces || keepsItsCopy || matchesWorkspace(workspaces, subject)) &&
    (!selector || matchesLabels(selector, source.policy.labels))
  );
}

function excludes({ exclude }: Resource, subject: Matchable): boolean {
  if (!exclude) return false;
  // Nor does a path that is not known get a source a copy.
  const anywhere = !subject.copy && isPathUnknown(subject) && { workspaces: undefined };
  return exclude.some((selector) => matchesRule({ ...selector, ...anywhere }, subject, subject.source?.policy.labels));
}

/** The first entry of `resources` whose selectors take the source. */
export const matchingResource = (spec: CopySetSpec, subject: Matchable): Resource | undefined =>
  resourcesOfKind(spec, subject.object).find((it) => includes(it, subject) && !excludes(it, subject));

/** Whether an entry takes the source, or may once its workspace's path and its Namespace's labels are known. */
export function maySelect(spec: CopySetSpec, subject: Matchable): boolean {
  const isPathKnown = !isPathUnknown(subject);
  return resourcesOfKind(spec, subject.object).some((resource) => {
    const known = {
      ...resource,
      workspaces: isPathKnown ? resource.workspaces : undefined,
      namespaceSelector: namespaceLabelsFor(resource.namespaceSelector ?? {}, subject) && resource.namespaceSelector,
    };
    return includes(known, subject) && !(isPathKnown && excludes(known, subject));
  });
}

/** The entry that selects the source: the first that matches, unless the source belongs to its cluster. */
export const selectingResource = (spec: CopySetSpec, subject: Selectable): Resource | undefined =>
  belongingOf(subject) ? undefined : matchingResource(spec, subject);

export const isExcluded = (spec: CopySetSpec, subject: Selectable): boolean =>
  resourcesOfKind(spec, subject.object).some((it) => includes(it, subject) && excludes(it, subject));

type Entry = KindRef & Partial<Pick<Relation, 'origin' | 'copyAs'>>;

const bare = ({ apiVersion, kind }: KindRef): KindRef => ({ apiVersion, kind });

/** An entry names the kind of its origin, and `copyAs` that of the other side. Objects go by the source side's. */
export const sourceKindOf = (entry: Entry): KindRef => bare((entry.origin === 'service' && entry.copyAs) || entry);
export const serviceKindOf = (entry: Entry): KindRef => bare((entry.origin !== 'service' && entry.copyAs) || entry);

const readsNamespaces = (spec: CopySetSpec): boolean =>
  namespaceLabelKeysOf(spec).length > 0 ||
  spec.resources.some(({ related }) => related?.some(({ namespace }) => namespace?.selector));

const entriesIn = (spec: CopySetSpec): Entry[] => [
  ...spec.resources.flatMap((resource) => [resource, ...(resource.related ?? [])]),
  ...(readsNamespaces(spec) ? [namespaceKind] : []),
];

/** The kinds that a spec names on the source side, related ones included, and Namespace if it selects on their labels. */
export const kindsInSpec = (spec: CopySetSpec): KindRef[] => entriesIn(spec).map(sourceKindOf);

/** Each of those with its kind on the service cluster, which is mostly the same. */
export const copyKindsInSpec = (spec: CopySetSpec): CopyKind[] =>
  entriesIn(spec).map((entry) => ({ ...sourceKindOf(entry), copyAs: serviceKindOf(entry) }));

export const namesKind = (spec: CopySetSpec, kind: KindRef): boolean =>
  kindsInSpec(spec).some((it) => kindKey(it) === kindKey(kind));

/** By key: the kind that the objects of an entry of `related` go by. */
export const relatedKindOf = (relation: Relation): string =>
  kindKey(relation.copyAs ? sourceKindOf(relation) : relation);

/** By key: the kinds that have related objects of this kind, from either side. */
export const primaryKindsOf = (spec: CopySetSpec, relatedKind: string): string[] =>
  spec.resources.filter(({ related }) => related?.some((it) => relatedKindOf(it) === relatedKind)).map(kindKey);

export const relatesKind = (spec: CopySetSpec, kind: KindRef, origin: Relation['origin']): boolean =>
  spec.resources.some(({ related }) =>
    related?.some((it) => it.origin === origin && relatedKindOf(it) === kindKey(kind)),
  );
