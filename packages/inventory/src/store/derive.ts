import { isProtected, lifeCycleOf, referencesOf } from '@kascade/rules';
import { recordedPrimary } from '../graph/related.ts';
import { configurationOf, subjectOf, unbindingSince } from '../graph/subject.ts';
import { wantedPlace } from '../graph/view.ts';
import { keys } from './keys.ts';
import type { Pair, Primary, State, Store } from './state.ts';

/** What policy says of a pair as a primary. It is kept, since every related object asks it. */
export function primaryOf(state: State, store: Store, pair: Pair): Primary | undefined {
  const subject = subjectOf(state, store, pair);
  const configuration = configurationOf(state, subject);
  const references = referencesOf(subject, configuration);
  const { source, copy } = pair;
  return (
    references && {
      ...references,
      state: lifeCycleOf(subject, configuration),
      set: configuration.set?.name,
      sourceUid: source?.uid,
      terminating: source?.deletedAt !== undefined,
      copy: copy && { uid: copy.uid, namespace: copy.place.namespace },
    }
  );
}

function* keysOfPrimary({ object, source, copy }: Pair, { uses, asks }: Primary): Iterable<string> {
  const hasOnlyReleaseLeft = source?.protected && (!copy || copy.marks.state);
  for (const { kind, name } of uses) {
    yield keys.refersTo(kind, object, name);
    if (hasOnlyReleaseLeft) yield keys.mayAwait(kind, object, name);
  }
  for (const { kind, name } of asks) {
    yield keys.refersTo(kind, object, name);
    yield keys.asksFor(kind, copy?.place.namespace ?? '', name);
  }
}

/** Everything that a pair points at. */
export function* keysOf(state: State, store: Store, pair: Pair): Iterable<string> {
  const { object, source, copy, primary } = pair;
  if (primary) yield* keysOfPrimary(pair, primary);

  const sentFor = recordedPrimary(pair);
  if (sentFor) yield keys.sentFor(sentFor);
  if (source?.controlledBy) yield keys.controlledBy(source.controlledBy.uid);
  const place = wantedPlace(state, store, pair);
  if (place) yield keys.wants(object, place);
  if (source?.protected && unbindingSince(state, store, object)) yield keys.claimedIn(object.workspace);

  if (!copy?.owners) return;
  for (const { uid } of copy.owners) yield keys.ownedBy(uid);
  const subject = subjectOf(state, store, pair);
  if (isProtected(subject, configurationOf(state, subject))) yield* [copy.place.namespace, ''].map(keys.protectedIn);
}
