import type { Application } from './application-schema.ts';
import type { Path } from './conversion.ts';

export interface Rendered {
  path: Path;
  /** KubeVela would name it by a hash that cannot be made here. */
  renamed: boolean;
  manifest: {
    apiVersion: string;
    kind: string;
    metadata: {
      name: string;
      namespace?: string;
      labels: Record<string, string>;
      annotations?: Record<string, string>;
    };
    spec?: unknown;
  };
}

export const COMPONENT_LABEL = 'app.oam.dev/component';

const FILTERED_LABELS = 'filter.oam.dev/label-keys';
const FILTERED_ANNOTATIONS = 'filter.oam.dev/annotation-keys';
const NEVER_PASSED = [
  FILTERED_LABELS,
  FILTERED_ANNOTATIONS,
  'app.oam.dev/inplace-upgrade',
  'kubectl.kubernetes.io/last-applied-configuration',
];

function without(entries: Record<string, string>, keys: string[]): Record<string, string> {
  return Object.fromEntries(Object.entries(entries).filter(([key]) => !keys.includes(key)));
}

/** The labels that tell one Application's objects from every other's. */
export const identityOf = ({ metadata }: Application) => ({
  'app.oam.dev/name': metadata.name,
  'app.oam.dev/namespace': metadata.namespace || 'default',
});

/** KubeVela takes a component's first object for its workload, and the others for traits. */
const roleLabels = (index: number): Record<string, string> =>
  index === 0
    ? { 'app.oam.dev/resourceType': 'WORKLOAD', 'workload.oam.dev/type': 'k8s-objects' }
    : {
        'app.oam.dev/resourceType': 'TRAIT',
        'trait.oam.dev/type': 'AuxiliaryWorkload',
        'trait.oam.dev/resource': `objects-${index}`,
      };

/** The objects that the components list, named, placed, labelled and annotated as KubeVela does it. */
export function renderObjects(application: Application): Rendered[] {
  const { labels, annotations } = application.metadata;
  const identity = identityOf(application);
  const listed = (key: string) => annotations?.[key]?.split(',').map((it) => it.trim()) ?? [];

  return application.spec.components.flatMap(({ name: component, objects = [] }, position) =>
    objects.map(({ apiVersion, kind, metadata, ...body }, index): Rendered => {
      const passed = without({ ...metadata?.annotations, ...annotations }, [
        ...NEVER_PASSED,
        ...listed(FILTERED_ANNOTATIONS),
      ]);
      const placed = {
        ...metadata,
        name: metadata?.name || (index === 0 ? component : `${component}-auxiliaryworkload-${index}`),
        namespace: kind === 'Namespace' ? undefined : metadata?.namespace || identity['app.oam.dev/namespace'],
        labels: {
          ...metadata?.labels,
          ...without({ ...labels }, listed(FILTERED_LABELS)),
          ...identity,
          [COMPONENT_LABEL]: component,
          ...roleLabels(index),
        },
        annotations: Object.keys(passed).length > 0 ? passed : undefined,
      };
      return {
        path: ['spec', 'components', position, 'properties', 'objects', index],
        renamed: index > 0 && !metadata?.name,
        manifest: { apiVersion, kind, metadata: placed, ...body },
      };
    }),
  );
}

/** Adds to an annotation that holds a list with commas. */
export function withAnnotation(object: Rendered, key: string, entries: string): Rendered {
  const { metadata } = object.manifest;
  const annotations = {
    ...metadata.annotations,
    [key]: [metadata.annotations?.[key], entries].filter(Boolean).join(','),
  };
  return { ...object, manifest: { ...object.manifest, metadata: { ...metadata, annotations } } };
}
