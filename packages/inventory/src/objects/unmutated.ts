import { type KindRef, kindKey, markKeys, sameJson } from '@kascade/api';
import { isFields, type KubeObject, parseJson, stringifyJson } from '@kascade/kube';
import { z } from 'zod';
import type { Content } from './content.ts';
import { valueAt, withField } from './paths.ts';

/** A path, and what the author had there, if anything. */
const Reversal = z.tuple([z.array(z.string()), z.unknown().optional()]);
type Reversal = z.infer<typeof Reversal>;

const MAX_LENGTH = 32_768;

/** The mark of an object that was adopted under a mutation, until its content is first written. */
export const ADOPTED_UNDER_MUTATION = 'adopted';

/** What stands in the mark where the values cannot, and what that means. */
const WITHHELD = {
  'too-large': 'that is too much to be kept on the copy',
  [ADOPTED_UNDER_MUTATION]: 'the copy was adopted, and has not been written since',
  secret: "a Secret's data is never kept in an annotation",
};

function reversalsOf(authored: unknown, mutated: unknown, path: string[] = []): Reversal[] {
  if (authored === undefined) return mutated === undefined ? [] : [[path]];
  if (sameJson(authored, mutated) && mutated !== undefined) return [];
  const hasParts = isFields(authored) && isFields(mutated) && (Object.keys(authored).length > 0 || path.length === 0);
  if (!hasParts) return [[path, authored]];
  return Object.keys({ ...authored, ...mutated }).flatMap((key) =>
    reversalsOf(valueAt(authored, [key]), valueAt(mutated, [key]), [...path, key]),
  );
}

/** The mark that undoes a mutation, so that a source can be made again as its author wrote it. */
export function unmutatedMark(kind: KindRef, authored: Content, mutated: Content): string | undefined {
  const reversals = reversalsOf(authored, mutated);
  if (reversals.length === 0) return undefined;
  const holdsData = reversals.some(([[field], value]) => field === 'data' && value !== undefined);
  if (kindKey(kind) === 'Secret' && holdsData) return 'secret';
  const text = stringifyJson(reversals);
  return Buffer.byteLength(text) > MAX_LENGTH ? 'too-large' : text;
}

function reversalsIn(text: string): Reversal[] {
  try {
    return Reversal.array().parse(parseJson(text));
  } catch {
    const why = Object.entries(WITHHELD).find(([word]) => word === text)?.[1] ?? `${markKeys.unmutated} is damaged`;
    throw new Error(`what its author wrote before the mutation is not known: ${why}. kascade retain keeps the copy`);
  }
}

/** A copy's content as it was before its mutation. It throws if the copy does not tell. */
export function unmutated(content: Content, copy: KubeObject): Content {
  const text = copy.metadata.annotations?.[markKeys.unmutated];
  // Values go in first, since a map goes with its last key.
  const reversals = text === undefined ? [] : reversalsIn(text).toSorted((a, b) => b.length - a.length);
  return reversals.reduce((result, [path, value]) => withField(result, path, value), content);
}
