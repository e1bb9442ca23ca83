import { type KindRef, sameJson } from '@kascade/api';
import { kindsOfComponent, kindsOfTrait } from './application-kinds.ts';
import { COMPONENT_LABEL, identityOf, type Rendered, renderObjects } from './application-objects.ts';
import { type Application, type Component, policiesOf, type RenderedObject } from './application-schema.ts';
import { type Path, type Remark, remarkIf } from './conversion.ts';

/** What an Application puts on a cluster, as far as that is known. */
export interface Contents {
  objects: Rendered[];
  /** Those of the objects, and those that the components which are left out can render. */
  kinds: (KindRef & { namespace?: string })[];
  notes: Remark[];
  obstacles: Remark[];
}

const HOW_TO_RENDER = 'Run "vela dry-run -f FILE > rendered.yaml", and import again with --rendered rendered.yaml';

const componentPath = (position: number): Path => ['spec', 'components', position];
const kindOf = ({ manifest: { apiVersion, kind, metadata } }: Rendered) => ({
  apiVersion,
  kind,
  namespace: metadata.namespace,
});
const hasOverride = (application: Application) =>
  policiesOf(application, 'other').some(({ original }) => original === 'override');

/** Each definition that a component uses, with the kinds that it can render. */
const definitionsOf = ({ type, traits }: Component, path: Path) => [
  { path: [...path, 'type'], type, kinds: kindsOfComponent(type) },
  ...traits.map((it, index) => ({ path: [...path, 'traits', index], type: it.type, kinds: kindsOfTrait(it.type) })),
];

/** Only a plain list of objects can be rendered without KubeVela. Of any other component, the kinds may be known. */
export function contentsOf(application: Application): Contents {
  const needsVela = ({ objects, traits, inputs }: Component) =>
    !objects || traits.length > 0 || inputs.length > 0 || hasOverride(application);
  const leftOut = application.spec.components.flatMap((component, position) =>
    needsVela(component) ? [{ component, path: componentPath(position) }] : [],
  );
  const definitions = leftOut.flatMap(({ component, path }) => definitionsOf(component, path));
  const namespace = identityOf(application)['app.oam.dev/namespace'];
  const listed = renderObjects(application);
  const kinds = [
    ...listed.map(kindOf),
    ...definitions.flatMap(({ kinds = [] }) => kinds.map((it) => ({ ...it, namespace }))),
  ];

  const unknown = definitions.flatMap(({ path, type, kinds }) =>
    remarkIf(!kinds, path, `the kinds of ${type} are not known, so the set lacks them. ${HOW_TO_RENDER}`),
  );
  const missing = leftOut.map(({ path }) => ({ path, message: `its objects are left out. ${HOW_TO_RENDER}` }));
  const isLeftOut = ({ manifest }: Rendered) =>
    leftOut.some(({ component }) => component.name === manifest.metadata.labels[COMPONENT_LABEL]);
  return {
    objects: listed.filter((object) => !isLeftOut(object)),
    kinds,
    notes: [...missing, ...unknown],
    obstacles: kinds.length === 0 ? unknown : [],
  };
}

/** `rendered` are this Application's objects in the output of `vela dry-run`, which repeats them for each topology. */
export function renderedContentsOf(application: Application, rendered: RenderedObject[]): Contents {
  const { components } = application.spec;
  const distinct = rendered.filter((object, index) => rendered.findIndex((it) => sameJson(it, object)) === index);
  const objects = distinct.map((manifest): Rendered => {
    const position = components.findIndex(({ name }) => name === manifest.metadata.labels[COMPONENT_LABEL]);
    return { path: position < 0 ? ['spec'] : componentPath(position), renamed: false, manifest };
  });
  const absent = components.flatMap(({ name }, position) =>
    remarkIf(
      !rendered.some(({ metadata }) => metadata.labels[COMPONENT_LABEL] === name),
      componentPath(position),
      'has no object in the --rendered file',
    ),
  );
  // An override may leave a component out on purpose.
  const [notes, obstacles] = hasOverride(application) ? [absent, []] : [[], absent];
  return { objects, kinds: objects.map(kindOf), notes, obstacles };
}
