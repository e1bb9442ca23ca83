import {
  type CopySetSpec,
  type Facts,
  type KindRef,
  kindKey,
  type LabelSelector,
  type ObjectRef,
  type PolicyInput,
  type Relation,
  type Resource,
  type RuleSelector,
} from '@kascade/api';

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

/** The selector of a rule or a request: all given fields must match. */
export function matchesRule(selector: RuleSelector, object: ObjectRef, labels: Labels): boolean {
  const among = (list: string[] | undefined, value: string | undefined) =>
    !list || (value !== undefined && list.includes(value));
  return (
    among(selector.componentNames, labelOf(labels, 'app.oam.dev/component')) &&
    among(selector.componentTypes, labelOf(labels, 'workload.oam.dev/type')) &&
    among(selector.oamTypes, labelOf(labels, 'app.oam.dev/resourceType')) &&
    among(selector.traitTypes, labelOf(labels, 'trait.oam.dev/type')) &&
    among(
      selector.resourceTypes?.map((kind) => kind.toLowerCase()),
      object.kind.toLowerCase(),
    ) &&
    among(selector.resourceNames, object.name) &&
    among(selector.namespaces, object.namespace) &&
    matchesLabels({ matchLabels: selector.matchLabels }, labels)
  );
}

/** What policy reads of a source. Once the source has vanished, its copy's record stands in. */
export const policyOf = ({ source, copy }: Pick<Facts, 'source' | 'copy'>): PolicyInput | undefined =>
  source?.policy ?? copy?.marks.policy;

export const matchesFacts = (selector: RuleSelector, facts: Facts): boolean =>
  matchesRule(selector, facts.object, policyOf(facts)?.labels);

export const resourcesOfKind = (spec: CopySetSpec, kind: KindRef): Resource[] =>
  spec.resources.filter((resource) => resource.kind === kind.kind && kindKey(resource) === kindKey(kind));

/** The first entry of `resources` that selects the object. `namespaces` does not apply to a cluster-scoped one. */
export const selectingResource = (spec: CopySetSpec, object: ObjectRef, labels: Labels): Resource | undefined =>
  resourcesOfKind(spec, object).find(
    ({ namespaces, selector }) =>
      (!namespaces || !object.namespace || namespaces.includes(object.namespace)) &&
      (!selector || matchesLabels(selector, labels)),
  );

export const relatesKind = (spec: CopySetSpec, kind: KindRef, origin: Relation['origin']): boolean =>
  spec.resources.some(({ related }) => related?.some((it) => it.origin === origin && kindKey(it) === kindKey(kind)));
