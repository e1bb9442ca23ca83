import { groupOf, orderKeys } from '@kascade/api';
import { isFields } from '@kascade/kube';
import { parseDependsOn } from '@kascade/rules';
import { COMPONENT_LABEL, type Rendered, withAnnotation } from './application-objects.ts';
import { type Application, type Component, policiesOf } from './application-schema.ts';
import { type Remark, remarkIf } from './conversion.ts';

/** KubeVela gives even these a namespace, which a reference to one must not have. */
const CLUSTER_SCOPED =
  /^(Cluster[A-Z].*|Namespace|CustomResourceDefinition|PersistentVolume|APIService|CSIDriver|(Storage|Priority|Ingress|Runtime|Gateway)Class|.*WebhookConfiguration|.*AdmissionPolicy(Binding)?)$/;

/** A component also depends on those whose outputs it takes. */
const dependenciesOf = ({ dependsOn, inputs }: Component, { spec }: Application): string[] => [
  ...dependsOn,
  ...spec.components
    .filter(({ outputs }) => outputs.some(({ name }) => inputs.some(({ from }) => from === name)))
    .map(({ name }) => name),
];

const hasDependencies = (application: Application): boolean =>
  application.spec.components.some((component) => dependenciesOf(component, application).length > 0);

const ordersDeletion = (application: Application): boolean =>
  policiesOf(application, 'garbage-collect').some(({ properties }) => properties?.order);

export const isOrdered = (application: Application): boolean =>
  hasDependencies(application) || ordersDeletion(application);

/** Empty for an object that is cluster-scoped. */
function namespaceOf({ manifest: { kind, metadata } }: Rendered, all: Rendered[]): string {
  const definition = all
    .map(({ manifest }) => manifest.spec)
    .find((spec) => isFields(spec) && isFields(spec.names) && spec.names.kind === kind);
  const clusterScoped = isFields(definition) ? definition.scope === 'Cluster' : CLUSTER_SCOPED.test(kind);
  return clusterScoped ? '' : (metadata.namespace ?? '');
}

/** In cli-utils' syntax. */
const referenceTo = ({ manifest: { apiVersion, kind, metadata } }: Rendered, namespace: string): string =>
  [groupOf(apiVersion), ...(namespace ? ['namespaces', namespace] : []), kind, metadata.name].join('/');

/** Makes each object depend on all objects of the components that its own depends on, but for those of other namespaces. */
export function withDependencies(application: Application, objects: Rendered[]): Rendered[] {
  const componentOf = ({ manifest }: Rendered) => manifest.metadata.labels[COMPONENT_LABEL] ?? '';
  return objects.map((object) => {
    const component = application.spec.components.find(({ name }) => name === componentOf(object));
    const needed = component ? dependenciesOf(component, application) : [];
    const references = objects
      .filter((it) => needed.includes(componentOf(it)))
      .flatMap((it) => {
        const [here, there] = [namespaceOf(object, objects), namespaceOf(it, objects)];
        return here && there && here !== there ? [] : referenceTo(it, there);
      });
    return references.length > 0 ? withAnnotation(object, orderKeys.dependsOn, references.join(',')) : object;
  });
}

export function dependencyObstacles({ path, manifest }: Rendered): Remark[] {
  const { unreadable } = parseDependsOn(manifest.metadata.annotations?.[orderKeys.dependsOn]);
  return remarkIf(unreadable, path, `its dependencies cannot be expressed in ${orderKeys.dependsOn}: ${unreadable}`);
}

export const orderNotes = (application: Application): Remark[] =>
  application.spec.components.flatMap((component, position) => [
    ...remarkIf(
      dependenciesOf(component, application).length > 0,
      ['spec', 'components', position],
      `waits until the copies that it depends on in its own namespace exist, not until they are healthy${ordersDeletion(application) ? '' : ', and is deleted before them'}`,
    ),
    ...remarkIf(
      component.inputs.length > 0,
      ['spec', 'components', position, 'inputs'],
      'give only the order. Their values are not passed: write them into the properties',
    ),
  ]);

export const orderObstacles = ({ spec: { components } }: Application): Remark[] =>
  components.flatMap(({ dependsOn }, position) =>
    dependsOn.flatMap((name, index) =>
      remarkIf(
        !components.some((it) => it.name === name),
        ['spec', 'components', position, 'dependsOn', index],
        `there is no component ${name}`,
      ),
    ),
  );
