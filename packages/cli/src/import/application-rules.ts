import { type RuleSelector, sourceKeys } from '@kascade/api';
import { matchesRule } from '@kascade/rules';
import type { Contents } from './application-contents.ts';
import { type Rendered, withAnnotation } from './application-objects.ts';
import { type Application, policiesOf, type Rule } from './application-schema.ts';
import { type Path, type Remark, remarkIf } from './conversion.ts';

type PlacedRule = Rule & { path: Path };

/** The rules of some policies, in order. */
const placed = <Item>(policies: { path: Path; properties?: { rules: Item[] } | null }[]) =>
  policies.flatMap(({ path, properties }) =>
    (properties?.rules ?? []).map((rule, index) => ({ ...rule, path: [...path, 'properties', 'rules', index] })),
  );

const canMatch = ({ selector }: { selector: RuleSelector }) => Object.keys(selector).length > 0;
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
function withShadowedOrphan(rendered: Rendered, rules: PlacedRule[]): Rendered {
  const { apiVersion, kind, metadata } = rendered.manifest;
  const object = { apiVersion, kind, workspace: '', namespace: metadata.namespace ?? '', name: metadata.name };
  const matching = rules.filter(({ selector }) => matchesRule(selector, { object }, metadata.labels));
  const orphaned = matching.find(({ propagation }) => propagation)?.propagation === 'orphan';
  if (!orphaned || (matching[0] && keepsCopy(matching[0]))) return rendered;
  return withAnnotation(rendered, sourceKeys.syncOptions, 'Delete=never');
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

/** The rules of the other policies. Each sets options that garbage-collect's rules leave alone, or must yield on. */
function otherRulesOf(application: Application) {
  const shared = placed(policiesOf(application, 'shared-resource')).map((rule) => ({
    ...rule,
    syncOptions: ['Delete=never'],
    note: 'becomes Delete=never: Kascade does not count who shares an object, so its copy stays after the last one',
  }));
  const takenOver = placed(policiesOf(application, 'take-over')).map((rule) => ({
    ...rule,
    syncOptions: ['Adopt=always'],
    note: 'becomes Adopt=always, which also takes objects that another Application controls',
  }));
  const updated = placed(policiesOf(application, 'resource-update')).map(({ strategy, ...rule }) => ({
    ...rule,
    syncOptions: [
      `Replace=${strategy?.op === 'replace' ? 'always' : 'if-requested'}`,
      `Force=${strategy?.recreateFields.length ? 'if-immutable-fields-updated' : 'if-requested'}`,
    ],
    note: strategy?.recreateFields.length
      ? 'a copy is re-created when the server refuses a change as immutable, whichever field it is'
      : undefined,
  }));
  return [...shared, ...takenOver, ...updated].filter(canMatch);
}

const letterCaseObstacles = ({ path, selector }: { path: Path; selector: RuleSelector }, kinds: string[]): Remark[] =>
  kinds.flatMap((kind) =>
    remarkIf(
      selector.resourceTypes?.some((type) => type.toLowerCase() === kind.toLowerCase()) &&
        !selector.resourceTypes.includes(kind),
      [...path, 'selector', 'resourceTypes'],
      `would match a ${kind} in Kascade, but not in KubeVela, where letter case counts. Write ${kind}, or remove it`,
    ),
  );

/** The sync options and rules of an Application's set, and its objects with the options that no rule can give. */
export function translatePolicies(application: Application, { objects, kinds }: Contents) {
  const collecting = policiesOf(application, 'garbage-collect');
  const legacy = collecting.find(({ properties }) => properties?.keepLegacyResource);
  const written = placed(collecting);
  const rules = written.filter(canMatch);
  const others = otherRulesOf(application);
  const kindNames = [...new Set(kinds.map(({ kind }) => kind))];
  return {
    syncOptions: [
      `Prune=${legacy ? 'never' : 'always'}`,
      'Delete=always',
      'Replace=if-requested',
      'Force=if-requested',
      'Adopt=if-requested',
    ],
    rules: [
      ...others.map(({ selector, syncOptions }) => ({ selector, syncOptions })),
      ...rules.map((rule) => translateRule(rule, legacy !== undefined)),
    ],
    objects: objects.map((object) => withShadowedOrphan(object, rules)),
    notes: [
      ...(legacy ? [{ path: [...legacy.path, 'properties', 'keepLegacyResource'], message: LEFT_BEHIND }] : []),
      ...written.flatMap(ruleNotes),
      ...others.flatMap(({ path, note }) => (note ? [{ path, message: note }] : [])),
    ],
    obstacles: [...others, ...rules].flatMap((rule) => letterCaseObstacles(rule, kindNames)),
  };
}
