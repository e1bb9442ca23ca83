import { kindKey } from '@kascade/api';
import { oamLabels } from '@kascade/rules';
import type { Contents } from './application-contents.ts';
import { identityOf } from './application-objects.ts';
import { type Application, type ApplyOnceRule, policiesOf } from './application-schema.ts';
import { type Path, type Remark, remarkIf } from './conversion.ts';

const applyOncePolicies = (application: Application) =>
  policiesOf(application, 'apply-once').filter(({ properties }) => properties?.enable);

const applyOnceRules = (application: Application): (ApplyOnceRule & { path: Path })[] =>
  applyOncePolicies(application)
    .flatMap(({ path, properties }) =>
      (properties?.rules ?? []).map((rule, index) => ({ ...rule, path: [...path, 'properties', 'rules', index] })),
    )
    .filter(({ selector }) => Object.keys(selector).length > 0);

/** KubeVela writes `containers[0].resources`, and `annotations[example.com/key]` for a key with dots. */
const pointerOf = (path: string): string =>
  (path.match(/(?<=\[)[^\]]+|[^.[\]]+/g) ?? [])
    .map((key) => `/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`)
    .join('');

function settingsOf({ strategy }: ApplyOnceRule): object {
  if (!strategy?.path.length || strategy.affect === 'onUpdate') return {};
  if (strategy.affect === 'onStateKeep' || strategy.path.includes('*')) return { drift: 'keep' };
  return { ignoreDifferences: { jsonPointers: strategy.path.map(pointerOf) } };
}

function requirementsOf({ selector }: ApplyOnceRule) {
  const requirements = Object.entries(oamLabels).flatMap(([field, key]) => {
    const values = selector[field as keyof typeof oamLabels];
    return values ? [{ key, operator: 'In', values }] : [];
  });
  return requirements.length > 0 ? requirements : undefined;
}

/** One entry for each kind, after one for each apply-once rule that can match it: in both, the first match decides. */
export function resourcesOf(application: Application, kinds: Contents['kinds']): object[] {
  const byKind = new Map<string, { apiVersion: string; kind: string; namespaces: Set<string> }>();
  for (const { namespace, ...kind } of kinds) {
    const entry = byKind.get(kindKey(kind)) ?? { ...kind, namespaces: new Set() };
    if (namespace) entry.namespaces.add(namespace);
    byKind.set(kindKey(kind), entry);
  }

  const rules = applyOnceRules(application);
  const keepsAll = applyOncePolicies(application).some(({ properties }) => !properties?.rules);
  const matchLabels = identityOf(application);
  return [...byKind.values()].flatMap(({ namespaces, ...kind }) => {
    const entry = { ...kind, namespaces: namespaces.size > 0 ? [...namespaces] : undefined, selector: { matchLabels } };
    const special = rules
      .filter(({ selector }) => selector.resourceTypes?.includes(kind.kind) ?? true)
      .map((rule) => ({
        ...entry,
        selector: { matchLabels, matchExpressions: requirementsOf(rule) },
        ...settingsOf(rule),
      }));
    return [...special, { ...entry, ...(keepsAll && { drift: 'keep' }) }];
  });
}

function ruleNotes({ path, strategy }: ApplyOnceRule & { path: Path }): Remark[] {
  if (!strategy) return [];
  const { affect } = strategy;
  const whole = strategy.path.includes('*');
  const at = [...path, 'strategy'];
  return [
    ...remarkIf(
      affect === 'onUpdate',
      at,
      'is left out: KubeVela repairs these fields between updates, and so does Kascade',
    ),
    ...remarkIf(
      affect === 'onStateKeep' && !whole,
      at,
      'becomes drift: keep, under which edits of all other fields stand too',
    ),
    ...remarkIf(
      affect === 'always' && whole,
      at,
      'becomes drift: keep, under which a change of the source still arrives',
    ),
  ];
}

export const applyOnceNotes = (application: Application): Remark[] => [
  ...applyOncePolicies(application).map(({ path }) => ({
    path,
    message: 'a copy that is deleted by hand is made again, where KubeVela waits for the next update',
  })),
  ...applyOnceRules(application).flatMap(ruleNotes),
];
