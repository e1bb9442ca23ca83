import { z } from 'zod';

/** The objects of one set that fail with one code. `objects` may list only some of them. */
export const FailureGroup = z.object({
  set: z.string(),
  code: z.string(),
  count: z.int(),
  objects: z.array(z.object({ object: z.string(), message: z.string() })),
});
export type FailureGroup = z.infer<typeof FailureGroup>;

/** On a Lease, for watchers that know no summaries: the failures that only its replica knows of, as a JSON list of groups. */
export const FAILURES_ANNOTATION = 'kascade.dev/failures';

/** A note that is damaged says nothing. Its replica writes it anew at the next renewal. */
export function parseFailureNote(text: string): FailureGroup[] {
  try {
    return FailureGroup.array().parse(JSON.parse(text));
  } catch {
    return [];
  }
}
