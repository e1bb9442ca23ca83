import { digest, kindKey, type Mapped, type MappingFailure, type ObjectRef } from '@kascade/api';
import { isMapped } from '@kascade/api/mapping';
import { owningSet, selectingResource } from '@kascade/rules';
import { subjectOf } from '../graph/subject.ts';
import { failureOf } from '../objects/mapped.ts';
import { type Projection, projectedContent, projectedPlace, projectedStatus } from '../objects/projection.ts';
import { statusDigestOf } from '../objects/status.ts';
import { wholeOf } from '../objects/whole.ts';
import { type Pair, placeAs, type State, type Store } from './state.ts';

/** An answer, with all that it rests on. A pair is rebuilt far more often than its objects change. */
interface Remembered {
  inputs: unknown[];
  answer: Mapped;
}

/** What a pair's mapping says of it. */
export interface Evaluation {
  facts: Mapped;
  content?: Remembered;
  place?: Remembered;
  status?: Remembered;
}

const stillHolds = ({ inputs, answer }: Remembered, now: unknown[]): boolean =>
  !answer.waiting && inputs.every((it, index) => it === now[index]);

/** Asks a mapping about an object anew only if the inputs have changed, and only when that object may be evaluated. */
export const rememberer =
  (state: State, object: ObjectRef) =>
  (last: Remembered | undefined, now: unknown[], ask: () => Mapped): Remembered =>
    last && stillHolds(last, now)
      ? last
      : { inputs: now, answer: state.admitMapping(object, ask) ?? { waiting: true } };

export function contentFacts(projection: Projection): Mapped {
  const content = projectedContent(projection);
  if (content?.outcome === 'failed') return { failure: failureOf(content.problem) };
  return content ? { content: digest(content.value) } : {};
}

function placeFacts(projection: Projection, as: Mapped['as']): Mapped {
  const place = projectedPlace(projection);
  return place.outcome === 'failed' ? { failure: failureOf(place.problem) } : { place: { ...place.value, as } };
}

function statusFacts(projection: Projection): Mapped {
  const status = projectedStatus(projection);
  if (status?.outcome === 'failed') return { statusFailure: failureOf(status.problem) };
  return status && projection.copy
    ? { status: statusDigestOf({ ...projection.copy, status: status.value }) ?? '' }
    : {};
}

export const UNREAD: MappingFailure = { summary: 'its mapping waits for the object to be listed again' };

/** Undefined unless a set selects the source by an entry that has a mapping. */
export function evaluationOf(state: State, store: Store, pair: Pair): Evaluation | undefined {
  const { sets } = state.catalog;
  if (!pair.source || sets.every(({ mappings }) => mappings.size === 0)) return undefined;
  const subject = subjectOf(state, store, pair);
  const set = owningSet(sets, subject);
  const resource = set && selectingResource(set.spec, subject);
  const mapping = resource && isMapped(resource) ? set.mappings.get(resource) : undefined;
  if (!set || !resource || !mapping) return undefined;

  const { object, workspacePath } = subject;
  const kind = resource.copyAs ?? store.kind;
  const as = placeAs(store, kind);
  const { apiVersion } = as ?? store.kind;
  if (apiVersion !== kind.apiVersion) {
    const summary = `its copy's kind is written as ${apiVersion}, the version that another entry names`;
    return { facts: { as, failure: { summary } } };
  }
  const hasCopy = pair.copy !== undefined && kindKey(pair.copy.place.as ?? store.kind) === kindKey(kind);
  const [source, copy] = [wholeOf(pair.source), hasCopy ? wholeOf(pair.copy) : undefined];
  if (!source || (hasCopy && !copy)) return { facts: { as, failure: UNREAD } };

  const watch = store.counterparts.get(kindKey(kind))?.watch;
  const scope = resource.copyAs && watch?.state === 'listed' ? watch.namespaced : undefined;
  const namespaced = scope ?? object.namespace !== '';
  const { configuration } = set;
  const projection = { mapping, resource, configuration, object, workspacePath, source, copy, namespaced };
  const inputs = [mapping, set.spec.naming, workspacePath, namespaced, as?.apiVersion, source];

  const remembered = rememberer(state, object);
  const earlier = pair.mapped;
  const content = remembered(earlier?.content, [...inputs, mapping.contentReadsCopy && copy], () =>
    contentFacts(projection),
  );
  const needsPlace = !hasCopy && !content.answer.failure && !content.answer.waiting;
  const place = needsPlace ? remembered(earlier?.place, inputs, () => placeFacts(projection, as)) : undefined;
  const hasStatusSteps = copy && resource.mutation?.status?.length;
  const status = hasStatusSteps
    ? remembered(earlier?.status, [...inputs, copy], () => statusFacts(projection))
    : undefined;

  const facts: Mapped = { as, ...content.answer, ...place?.answer, ...status?.answer };
  // A copy may have just been made there, which a release must look for.
  if (!hasCopy && !facts.place && pair.source.protected) facts.place = earlier?.facts.place;
  const goesTo = (!pair.copy && pair.occupant?.place) || facts.place;
  if (goesTo && mapping.spellsOut(goesTo.namespace)) facts.spelledOut = true;
  return { facts, content, place, status };
}
