/**
 * A primary that is restored, or whose copy is re-created, has a new UID and no status at first. What an entry of
 * `related` then makes of those is nobody's wish to end a use.
 */
import type { Relation, Use } from '@kascade/api';

type Locator = Pick<Relation, 'reference' | 'path' | 'template' | 'selector'>;

const locatorsOf = (relation: Relation): Locator[] => [relation, relation.namespace ?? {}];

const templatesOf = (relation: Relation): string[] =>
  locatorsOf(relation)
    .flatMap(({ template = '', selector }) => [template, ...Object.entries(selector?.matchLabels ?? {}).flat()])
    .filter((text) => text.includes('{{'));

/** Such as `.Object.status`, or `index .Object "status"`. */
const fieldAccess = { status: /[."]status(?![\w-])/, uid: /[."]uid(?![\w-])/ };

const readsField = (relation: Relation, field: keyof typeof fieldAccess): boolean =>
  templatesOf(relation).some((text) => fieldAccess[field].test(text));

export const isInStatus = (path = ''): boolean => /^status\b/.test(path);

export const readsStatus = (relation: Relation): boolean =>
  readsField(relation, 'status') || locatorsOf(relation).some(({ reference, path }) => isInStatus(reference ?? path));

/** Whether what a mapped entry has found takes the place of what it had found before. */
export function countsAsAnswer(relation: Relation, uses: Use[], bothHaveStatus: boolean): boolean {
  if (readsField(relation, 'uid')) return false;
  return !readsStatus(relation) || (bothHaveStatus && uses.length > 0);
}
