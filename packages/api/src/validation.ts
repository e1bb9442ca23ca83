import { z } from 'zod';
import { fold } from './options.ts';

/** Gives a schema's rule to the API server too, as CEL, so that `kubectl apply` refuses what zod refuses. */
export const serverRule = (rule: string, message: string) => ({ 'x-kubernetes-validations': [{ rule, message }] });

/** {@link fold} in CEL. */
export const FOLDED_SELF =
  "self.lowerAscii().replace(' ', '').replace('\\t', '').replace('\\n', '').replace('\\r', '')";

/** One of a few words, in any letter case and spacing. It parses to the spelling given here. */
export function word<const Word extends string>(words: readonly [Word, ...Word[]], advice = '') {
  const message = `must be one of: ${words.join(', ')}${advice}`;
  return z
    .string()
    .max(64)
    .meta(serverRule(`${FOLDED_SELF} in ${JSON.stringify(words.map(fold))}`, message))
    .transform((text) => words.find((candidate) => fold(candidate) === fold(text)) ?? text)
    .pipe(z.enum(words, message));
}

/** A zod failure on one line, each issue behind the path of its field. */
export const formatIssues = (error: z.ZodError): string =>
  error.issues
    .map(({ path, message }) => (path.length > 0 ? `${z.core.toDotPath(path)}: ${message}` : message))
    .join('; ');
