import { digest, type EdgeOf } from '@kascade/api';
import type { KubeObject } from '@kascade/kube';
import type { RelatedMapping } from '@kascade/mapping';
import { failureOf } from '../objects/mapped.ts';
import { type RelatedEntry, relatedStatus, returnedContent } from '../objects/related-projection.ts';
import { statusDigestOf } from '../objects/status.ts';
import { wholeOf } from '../objects/whole.ts';
import { UNREAD } from '../store/mapped.ts';
import type { Pair, State } from '../store/state.ts';

type ReturnFacts = Pick<NonNullable<EdgeOf<'asked-by'>['original']>, 'digest' | 'mapped' | 'status' | 'failure'>;

interface Answer {
  original: KubeObject;
  facts: ReturnFacts;
}

/** By the original, or by what was sent back where steps read that. An object is looked at far more often than it changes. */
const answers = new WeakMap<KubeObject, WeakMap<RelatedMapping, Answer>>();

function evaluate(entry: RelatedEntry, original: KubeObject, returned: KubeObject | undefined): ReturnFacts {
  const content = returnedContent(entry, original, returned);
  const status = relatedStatus(entry, original, returned);
  if (content?.outcome === 'failed') return { failure: failureOf(content.problem).summary };
  if (status?.outcome === 'failed') return { failure: failureOf(status.problem).summary };
  return {
    ...(content && { digest: digest(content.value), mapped: true }),
    status: status && (statusDigestOf({ ...original, status: status.value }) ?? ''),
  };
}

/** What its entry makes of a service-origin object, which `pair` is sent back as. Undefined while that has to wait. */
export function returnFactsOf(
  state: State,
  entry: RelatedEntry,
  original: KubeObject | undefined,
  pair: Pair,
): ReturnFacts | undefined {
  if (!original) return { failure: UNREAD.summary };
  const { mapping } = entry;
  const returned = mapping.contentReadsCopy && pair.source?.returned ? wholeOf(pair.source) : undefined;
  const byMapping = answers.get(returned ?? original) ?? new WeakMap<RelatedMapping, Answer>();
  const earlier = byMapping.get(mapping);
  if (earlier?.original === original) return earlier.facts;

  const facts = state.admitMapping(pair.object, () => evaluate(entry, original, returned));
  if (facts) answers.set(returned ?? original, byMapping.set(mapping, { original, facts }));
  return facts;
}
