import { basisOf, type EdgeOf, kindKey, type Mapped } from '@kascade/api';
import type { KubeObject } from '@kascade/kube';
import { activeUsers, owningSet, referringSets, selectingResource } from '@kascade/rules';
import { usedByEdges } from '../graph/related.ts';
import { subjectOf } from '../graph/subject.ts';
import { failureOf } from '../objects/mapped.ts';
import { asProjection, entryAt, type RelatedEntry, relatedStatus } from '../objects/related-projection.ts';
import { statusDigestOf } from '../objects/status.ts';
import { wholeOf } from '../objects/whole.ts';
import { contentFacts, type Evaluation, rememberer, UNREAD } from './mapped.ts';
import { type Pair, pairOf, placeAs, type State, type Store } from './state.ts';

type User = EdgeOf<'used-by'>;

const ENTRY_GONE = { summary: 'it is no longer updated, since the entry of related that mapped it has been dropped' };

function statusFacts(entry: RelatedEntry, source: KubeObject, copy: KubeObject): Mapped {
  const status = relatedStatus(entry, source, copy);
  if (status?.outcome === 'failed') return { statusFailure: failureOf(status.problem) };
  return status ? { copyStatus: statusDigestOf({ ...source, status: status.value }) ?? '' } : {};
}

/** A related object has one copy, so one of its primaries' entries says what that is: one that gives a place, if any does. */
const leadingUser = (users: User[]): User | undefined =>
  users.find(({ place, relation }) => place && relation) ??
  users.find(({ relation }) => relation) ??
  users.find(({ place, failure }) => place || failure);

/** Without its entry, a copy that a mapping made would be overwritten with what the mapping was there to change. */
function withoutEntry({ copy }: Pair, users: User[], leader: User | undefined): Evaluation | undefined {
  if (users.some(({ namespace, overflow }) => namespace !== undefined && !overflow)) return undefined;
  const wasMapped = copy ? copy.mapped || copy.place.as : leader;
  return wasMapped ? { facts: { as: copy?.place.as, failure: ENTRY_GONE } } : undefined;
}

/** A copy may have just been made there, which a release must look for. */
function lastPlaceOf({ source, copy, mapped }: Pair): Evaluation | undefined {
  const { as, place, relation } = mapped?.facts ?? {};
  return source?.protected && !copy && place && relation ? { facts: { as, place, relation } } : undefined;
}

/** What its entry makes of a source-origin related object. Undefined unless that has a mapping. */
export function relatedEvaluationOf(state: State, store: Store, pair: Pair): Evaluation | undefined {
  const { sets } = state.catalog;
  if (!pair.source || pair.source.returned) return undefined;
  if (!pair.copy?.mapped && !pair.copy?.place.as && sets.every(({ mappings }) => mappings.size === 0)) return undefined;
  const edges = usedByEdges(state, pair);
  const mayBeMapped =
    edges.some(({ relation, place, failure }) => relation || place || failure) ||
    pair.copy?.mapped ||
    pair.copy?.place.as;
  if (!mayBeMapped) return edges.length === 0 ? lastPlaceOf(pair) : undefined;

  const subject = subjectOf(state, store, pair);
  const used = { edges, copy: pair.copy };
  const set = owningSet(sets, subject, referringSets(used));
  const users = activeUsers(used).filter(({ state: it }) => it === 'live' || it === 'leaving');
  if (!set || users.length === 0 || selectingResource(set.spec, subject))
    return users.length === 0 ? lastPlaceOf(pair) : undefined;
  const leader = leadingUser(users.filter((it) => it.set === set.name));
  const entry = entryAt(set, leader?.relation);
  if (!leader || !entry) return withoutEntry(pair, users, leader);

  const { mapping } = entry;
  const as = placeAs(store, mapping.copyKind);
  const hasCopy = pair.copy !== undefined && kindKey(pair.copy.place.as ?? store.kind) === kindKey(mapping.copyKind);
  const goesTo = hasCopy ? undefined : (leader.place ?? pair.copy?.place);
  const basis = basisOf(pair.object, entry.relation);
  const facts: Mapped = { as, basis, relation: leader.relation, place: goesTo && { ...goesTo, as } };
  if (leader.failure) return { facts: { ...facts, failure: { summary: leader.failure } } };
  const [source, copy] = [wholeOf(pair.source), hasCopy ? wholeOf(pair.copy) : undefined];
  if (!source || (hasCopy && !copy)) return { facts: { ...facts, failure: UNREAD } };

  const { object, workspacePath } = subject;
  const { configuration } = set;
  const projection = { ...asProjection(entry), configuration, object, workspacePath, source, copy, namespaced: true };
  const earlier = pair.mapped;
  const remembered = rememberer(state, object);
  const content = remembered(earlier?.content, [mapping, source, mapping.contentReadsCopy && copy], () =>
    contentFacts(projection),
  );
  const status =
    !copy || !entry.relation.syncStatus
      ? undefined
      : remembered(earlier?.status, [mapping, source, copy], () => statusFacts(entry, source, copy));

  const isBesidePrimary = goesTo?.namespace === pairOf(state, leader.object)?.copy?.place.namespace;
  if (goesTo && (isBesidePrimary || mapping.spellsOut(goesTo.namespace))) facts.spelledOut = true;
  return { facts: { ...facts, ...content.answer, ...status?.answer }, content, status };
}
