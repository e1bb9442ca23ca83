import { type Copy, type ObjectRef, objectKey, type Propagation, type ReasonCode } from '@kascade/api';
import type { Snapshot, View } from '@kascade/inventory';
import { assess, edgesOf } from '@kascade/rules';
import { Forecaster } from './forecast.ts';
import { Multimap } from './multimap.ts';
import { settled } from './turns.ts';

/** Without `propagation`, the copy is not deleted. */
export interface Deletion {
  object: ObjectRef;
  propagation?: Propagation;
}

export interface Foreseen extends Deletion {
  copy?: Copy;
  neighbours: Neighbour[];
}

/** Another of the agent's objects, whose fate is tied to a copy's. */
export interface Neighbour extends Foreseen {
  relation: 'related' | 'sent back' | 'dependency' | 'depends on it' | 'waits for it';
  goes: boolean;
  because?: string;
}

type Tie = Pick<Neighbour, 'object' | 'relation'>;
type Verdict = Omit<Neighbour, 'relation' | 'neighbours'>;

export const relations = { source: 'related', service: 'sent back' } as const;

/** The reasons of a copy that is cleared for deletion, but for another that goes first. */
const AWAITS_OTHERS: readonly ReasonCode[] = ['goes-later', 'awaits-contents'];

/** A neighbour goes if it is on its way out and no person has a say, even if it must wait for its time or its turn. */
function verdictOn(view: View, snapshot: Snapshot, forecaster: Forecaster): Verdict {
  const { object, copy, users } = view.facts;
  const { effect, deletes, reason, propagation, settings, after } = forecaster.forecast(view);
  const { status, code } = assess(view.facts, view.configuration);
  const isWaiting = effect === 'none' && ['deleting', 'scheduled'].includes(status) && !code.startsWith('needed');
  const ahead = after && snapshot.view(after)?.facts.copy;
  const awaitsAnswer = ahead?.hold !== undefined && ahead.approved !== ahead.hold.id;
  const goes = !awaitsAnswer && (deletes || (isWaiting && copy !== undefined));
  const because = effect === 'none' && users?.live ? 'a primary still refers to it' : reason;
  const sentWith = goes ? (propagation ?? copy?.marks.schedule?.propagation ?? settings.Propagation.value) : undefined;
  return { object, copy, goes, because: status === 'synced' && !users ? undefined : because, propagation: sentWith };
}

/** Undefined if there is nothing that could go. */
function judge({ object, relation }: Tie, after: Snapshot, forecaster: Forecaster): Verdict | undefined {
  const view = after.view(object);
  return view && (view.facts.copy || relation === 'sent back') ? verdictOn(view, after, forecaster) : undefined;
}

function tiesInOrder(snapshot: Snapshot, of: ObjectRef): Tie[] {
  const dependents = edgesOf(snapshot.view(of)?.facts ?? {}, 'needed-by');
  return [
    ...snapshot.dependenciesOf(of).map((object): Tie => ({ object, relation: 'dependency' })),
    ...dependents.map(({ object }): Tie => ({ object, relation: 'depends on it' })),
  ];
}

const tiesOf = (snapshot: Snapshot, of: ObjectRef): Tie[] => [
  ...snapshot.relatedTo(of).map(({ object, origin }) => ({ object, relation: relations[origin] })),
  ...tiesInOrder(snapshot, of),
];

/** Those that an object depends on, and those that depend on it, as they stand `after` some deletions. */
export function orderedWith(snapshot: Snapshot, object: ObjectRef, after: Snapshot): Neighbour[] {
  const forecaster = new Forecaster();
  return tiesInOrder(snapshot, object).flatMap((tie) => {
    const verdict = judge(tie, after, forecaster);
    return verdict ? { ...verdict, ...tie, neighbours: [] } : [];
  });
}

function reasonCodeOf(view: View | undefined): ReasonCode | undefined {
  return view && assess(settled(view).facts, view.configuration).code;
}

/** Follows deletions round by round, since each copy that goes can be the last that another had to stay for. */
class Aftermath {
  readonly #forecaster = new Forecaster();
  readonly #going = new Map<string, ObjectRef>();
  /** By the key of an object that goes. */
  readonly #ties = new Multimap<Tie>();
  /** By key: the neighbours that stay so far. */
  readonly #undecided = new Map<string, Tie>();
  readonly #verdicts = new Map<string, Verdict | undefined>();
  readonly #waiting: Set<View>;
  readonly #drawn = new Set<string>();

  constructor(private readonly snapshot: Snapshot) {
    this.#waiting = new Set(
      snapshot.views().filter((view) => AWAITS_OTHERS.some((code) => code === reasonCodeOf(view))),
    );
  }

  follow(deleted: ObjectRef[]): void {
    for (let round = deleted; round.length > 0; ) {
      for (const object of round) this.#going.set(objectKey(object), object);
      const after = this.snapshot.suppose([...this.#going.values()].map((object) => ({ object, copy: null })));
      for (const object of round) for (const tie of tiesOf(this.snapshot, object)) this.#tie(object, tie);
      this.#wake(round, after);
      round = this.#judgeAll(after);
    }
  }

  /** One that several share has its own neighbours below the first of them. */
  neighboursOf(object: ObjectRef): Neighbour[] {
    const key = objectKey(object);
    if (this.#drawn.has(key)) return [];
    this.#drawn.add(key);
    return [...this.#ties.get(key)].flatMap((tie) => {
      const verdict = this.#verdicts.get(objectKey(tie.object));
      return verdict ? { ...verdict, ...tie, neighbours: this.neighboursOf(tie.object) } : [];
    });
  }

  #tie(from: ObjectRef, tie: Tie): void {
    if (this.#going.has(objectKey(tie.object))) return;
    this.#ties.add(objectKey(from), tie);
    this.#undecided.set(objectKey(tie.object), tie);
  }

  /** No edge leads from a copy to an earlier wave, or to its Namespace, so those are found by their wait having ended. */
  #wake(round: ObjectRef[], after: Snapshot): void {
    const justGone = new Set(round.map(objectKey));
    for (const view of this.#waiting) {
      const { object, edges = [] } = view.facts;
      if (this.#undecided.has(objectKey(object)) || reasonCodeOf(after.view(object)) !== 'deletion') continue;
      const awaited = edges.find((edge) => justGone.has(objectKey(edge.object)))?.object ?? round[0];
      if (awaited) this.#tie(awaited, { object, relation: 'waits for it' });
      this.#waiting.delete(view);
    }
  }

  /** Returns those that turn out to go. */
  #judgeAll(after: Snapshot): ObjectRef[] {
    return [...this.#undecided].flatMap(([key, tie]) => {
      const verdict = judge(tie, after, this.#forecaster);
      this.#verdicts.set(key, verdict);
      if (!verdict?.goes) return [];
      this.#undecided.delete(key);
      return tie.object;
    });
  }
}

/** The deletions, each with what policy would decide of its neighbours, and of theirs, once all the copies are gone. */
export function foresee(snapshot: Snapshot, deletions: Deletion[]): Foreseen[] {
  const deleted = deletions.flatMap(({ object, propagation }) => (propagation ? object : []));
  const aftermath = deleted.length > 0 ? new Aftermath(snapshot) : undefined;
  aftermath?.follow(deleted);
  return deletions.map(({ object, propagation }) => ({
    object,
    propagation,
    copy: propagation && snapshot.view(object)?.facts.copy,
    neighbours: (propagation && aftermath?.neighboursOf(object)) || [],
  }));
}
