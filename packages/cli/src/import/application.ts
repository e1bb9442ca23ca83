import { kindKey, sourceKeys } from '@kascade/api';
import { isFields } from '@kascade/kube';
import { contentsOf, renderedContentsOf } from './application-contents.ts';
import type { Rendered } from './application-objects.ts';
import { dependencyObstacles, isOrdered, orderNotes, orderObstacles, withDependencies } from './application-order.ts';
import { applyOnceNotes, resourcesOf } from './application-resources.ts';
import { translatePolicies } from './application-rules.ts';
import { Application, policiesOf, type RenderedObject } from './application-schema.ts';
import { type Conversion, type Remark, remarkIf } from './conversion.ts';

const objectNotes = ({ path, renamed, manifest }: Rendered): Remark[] => [
  ...remarkIf(
    renamed,
    path,
    `is named ${manifest.metadata.name}, where KubeVela ends the name in a hash. To adopt its object, give that name`,
  ),
  ...remarkIf(
    manifest.kind === 'Job' && isFields(manifest.spec) && 'ttlSecondsAfterFinished' in manifest.spec,
    [...path, 'spec', 'ttlSecondsAfterFinished'],
    'is not copied: the finished copy stays until its source is deleted',
  ),
  ...remarkIf(
    manifest.metadata.annotations?.[sourceKeys.argoSyncOptions],
    path,
    `has the annotation ${sourceKeys.argoSyncOptions}, which KubeVela ignores and Kascade puts above the set`,
  ),
];

const leftOutPolicies = new Map([
  ['topology', "is left out: the copies go to the cluster that has the set, in their sources' namespaces"],
  ['override', 'counts only as far as "vela dry-run" has applied it'],
]);

const leftOutNotes = (application: Application): Remark[] => [
  ...policiesOf(application, 'other').map(({ path, original }) => ({
    path,
    message: leftOutPolicies.get(original) ?? `is left out: Kascade has nothing like ${original}`,
  })),
  ...remarkIf(
    application.spec.workflow?.steps.length,
    ['spec', 'workflow'],
    'is left out: every component is deployed, in no order but that of dependsOn',
  ),
];

/** What the schema cannot see, since it takes the rendered objects. */
function objectObstacles(objects: Rendered[]): Remark[] {
  const seen = new Set<string>();
  return objects.flatMap(({ path, manifest }) => {
    const { namespace, name } = manifest.metadata;
    const key = `${kindKey(manifest)} ${namespace ? `${namespace}/` : ''}${name}`;
    const twice = seen.has(key);
    seen.add(key);
    return [
      ...remarkIf(twice, path, `${key} is given twice`),
      ...remarkIf((namespace ?? name).startsWith('kube-'), path, 'cannot be expressed: no copy goes into kube-*'),
    ];
  });
}

/** An Application without a namespace gets that of vela's environment, which only its rendered objects show. */
function withRendered(written: Application, rendered: RenderedObject[]) {
  const namespaceOf = ({ metadata }: RenderedObject) => metadata.labels['app.oam.dev/namespace'];
  const named = rendered.filter(({ metadata }) => metadata.labels['app.oam.dev/name'] === written.metadata.name);
  const namespace = written.metadata.namespace || named.map(namespaceOf)[0];
  const application = { ...written, metadata: { ...written.metadata, namespace } };
  const own = named.filter((it) => namespaceOf(it) === namespace);
  return { application, contents: renderedContentsOf(application, own), used: own };
}

/** Reads a KubeVela Application, and converts it. `rendered` is the output of `vela dry-run`. */
export const fromApplication = (rendered: RenderedObject[] | undefined) =>
  Application.transform((written, context): Conversion => {
    const { application, contents, used } = rendered
      ? withRendered(written, rendered)
      : { application: written, contents: contentsOf(written), used: [] };
    const { syncOptions, rules, objects, ...policies } = translatePolicies(application, contents);
    const sources = withDependencies(application, objects);
    const obstacles = [
      isOrdered(application) ? sources.flatMap(dependencyObstacles) : [],
      contents.obstacles,
      objectObstacles(objects),
      policies.obstacles,
      orderObstacles(application),
    ];
    for (const { path, message } of obstacles.flat()) context.addIssue({ code: 'custom', path: [...path], message });

    const { name, namespace } = application.metadata;
    const spec = {
      naming: 'same',
      resources: resourcesOf(application, contents.kinds),
      syncOptions,
      garbageCollect: {
        propagation: 'auto',
        onSetDelete: 'delete',
        order: isOrdered(application) ? 'dependency' : undefined,
        rules: rules.length > 0 ? rules : undefined,
      },
    };
    return {
      sources: sources.map(({ manifest }) => manifest),
      set: { name: !namespace || namespace === 'default' ? name : `${name}.${namespace}`, spec },
      used,
      notes: [
        ...contents.notes,
        ...objects.flatMap(objectNotes),
        ...policies.notes,
        ...applyOnceNotes(application),
        ...orderNotes(application),
        ...leftOutNotes(application),
      ],
    };
  });
