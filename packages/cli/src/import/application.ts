import { kindKey, type RuleSelector, sourceKeys } from '@kascade/api';
import { isFields } from '@kascade/kube';
import { matchesRule } from '@kascade/rules';
import { identityOf, type Rendered, renderObjects } from './application-objects.ts';
import { Application, type Rule } from './application-schema.ts';
import type { Conversion, Path, Remark } from './conversion.ts';

type PlacedRule = Omit<Rule, 'selector'> & { selector: RuleSelector; path: Path };

const remarkIf = (condition: unknown, path: Path, message: string): Remark[] => (condition ? [{ path, message }] : []);

/** The rules of all policies, in order. To KubeVela an empty list in a selector is no condition. */
const rulesOf = ({ spec }: Application): PlacedRule[] =>
  spec.policies.flatMap(({ properties }, position) =>
    (properties?.rules ?? []).map((rule, index) => ({
      ...rule,
      selector: Object.fromEntries(Object.entries(rule.selector).filter(([, values]) => values?.length)),
      path: ['spec', 'policies', position, 'properties', 'rules', index],
    })),
  );

const canMatch = ({ selector }: PlacedRule) => Object.keys(selector).length > 0;
const keepsCopy = ({ strategy, propagation }: PlacedRule) => strategy === 'never' || propagation === 'orphan';

/** Every rule sets both options, so that the first one that matches decides, as in KubeVela. */
const translateRule = (rule: PlacedRule, keepLegacy: boolean) => ({
  selector: rule.selector,
  propagation: rule.propagation === 'cascading' ? rule.propagation : undefined,
  syncOptions: [
    `Prune=${rule.strategy === 'onAppUpdate' && !keepLegacy ? 'always' : 'never'}`,
    `Delete=${keepsCopy(rule) ? 'never' : 'always'}`,
  ],
});

/**
 * KubeVela looks for `strategy` and for `propagation` separately, so an `orphan` counts even behind a rule that
 * gives only a strategy. No order of rules says that, so such an object gets `Delete=never` as an annotation.
 */
function withShadowedOrphan({ manifest }: Rendered, rules: PlacedRule[]): object {
  const { apiVersion, kind, metadata } = manifest;
  const object = { apiVersion, kind, workspace: '', namespace: metadata.namespace ?? '', name: metadata.name };
  const matching = rules.filter(({ selector }) => matchesRule(selector, { object }, metadata.labels));
  const orphaned = matching.find(({ propagation }) => propagation)?.propagation === 'orphan';
  if (!orphaned || (matching[0] && keepsCopy(matching[0]))) return manifest;
  const options = [metadata.annotations?.[sourceKeys.syncOptions], 'Delete=never'].filter(Boolean).join(',');
  const annotations = { ...metadata.annotations, [sourceKeys.syncOptions]: options };
  return { ...manifest, metadata: { ...metadata, annotations } };
}

function resourcesOf(application: Application, objects: Rendered[]) {
  const kinds = new Map<string, { apiVersion: string; kind: string; namespaces: Set<string> }>();
  for (const { manifest } of objects) {
    const { apiVersion, kind, metadata } = manifest;
    const entry = kinds.get(kindKey(manifest)) ?? { apiVersion, kind, namespaces: new Set() };
    if (metadata.namespace) entry.namespaces.add(metadata.namespace);
    kinds.set(kindKey(manifest), entry);
  }
  return [...kinds.values()].map(({ namespaces, ...kind }) => ({
    ...kind,
    namespaces: namespaces.size > 0 ? [...namespaces] : undefined,
    selector: { matchLabels: identityOf(application) },
  }));
}

const LEFT_BEHIND =
  'becomes Prune=never: the copy of a removed object is retained for good, where KubeVela deletes it with the Application';

const ruleNotes = (rule: PlacedRule): Remark[] =>
  canMatch(rule)
    ? [
        ...remarkIf(
          rule.propagation === 'orphan',
          [...rule.path, 'propagation'],
          "orphan becomes Delete=never, since KubeVela keeps the object itself. Kascade's orphan would delete it",
        ),
        ...remarkIf(rule.strategy === 'onAppDelete', [...rule.path, 'strategy'], `onAppDelete ${LEFT_BEHIND}`),
      ]
    : [{ path: rule.path, message: 'is left out: its selector is empty, which matches nothing in KubeVela' }];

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

/** What the schema cannot see, since it takes the rendered objects. */
function obstacles(objects: Rendered[], rules: PlacedRule[]): Remark[] {
  const seen = new Set<string>();
  const ofObjects = objects.flatMap(({ path, manifest }) => {
    const { namespace, name } = manifest.metadata;
    const key = `${kindKey(manifest)} ${namespace ? `${namespace}/` : ''}${name}`;
    const twice = seen.has(key);
    seen.add(key);
    return [
      ...remarkIf(twice, path, `${key} is given twice`),
      ...remarkIf((namespace ?? name).startsWith('kube-'), path, 'cannot be expressed: no copy goes into kube-*'),
    ];
  });
  const kinds = [...new Set(objects.map(({ manifest }) => manifest.kind))];
  const ofRules = rules.flatMap(({ path, selector: { resourceTypes = [] } }) =>
    kinds.flatMap((kind) =>
      remarkIf(
        !resourceTypes.includes(kind) && resourceTypes.some((type) => type.toLowerCase() === kind.toLowerCase()),
        [...path, 'selector', 'resourceTypes'],
        `would match a ${kind} in Kascade, but not in KubeVela, where letter case counts. Write ${kind}, or remove it`,
      ),
    ),
  );
  return [...ofObjects, ...ofRules];
}

/** Reads a KubeVela Application, and converts it. */
export const FromApplication = Application.transform((application, context): Conversion => {
  const objects = renderObjects(application);
  const written = rulesOf(application);
  const rules = written.filter(canMatch);
  for (const { path, message } of obstacles(objects, rules))
    context.addIssue({ code: 'custom', path: [...path], message });

  const legacyAt = application.spec.policies.findIndex(({ properties }) => properties?.keepLegacyResource);
  const keepLegacy = legacyAt >= 0;
  const { name, namespace } = application.metadata;
  const spec = {
    naming: 'same',
    resources: resourcesOf(application, objects),
    syncOptions: [
      `Prune=${keepLegacy ? 'never' : 'always'}`,
      'Delete=always',
      'Replace=if-requested',
      'Force=if-requested',
      'Adopt=if-requested',
    ],
    garbageCollect: {
      propagation: 'auto',
      onSetDelete: 'delete',
      rules: rules.length > 0 ? rules.map((rule) => translateRule(rule, keepLegacy)) : undefined,
    },
  };
  return {
    sources: objects.map((object) => withShadowedOrphan(object, rules)),
    set: { name: !namespace || namespace === 'default' ? name : `${name}.${namespace}`, spec },
    notes: [
      ...objects.flatMap(objectNotes),
      ...remarkIf(keepLegacy, ['spec', 'policies', legacyAt, 'properties', 'keepLegacyResource'], LEFT_BEHIND),
      ...written.flatMap(ruleNotes),
    ],
  };
});
